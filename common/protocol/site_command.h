/* What the centre can ask of a site, and why a site declines. */
#pragma once

#include "common/protocol/terms.h"

#define COMMAND_SCHEMA_VERSION 1
#define RESYNC_UUID_LIMIT 400 /* in one command, which keeps it under BROKER_BODY_LIMIT */

/* A resync may take several commands. Each is safe to repeat. */
typedef struct {
    int64_t floor;    /* the agent's next sequence must pass this */
    GPtrArray *uuids; /* some of what the centre holds as live */
    bool last;        /* now publish everything */
} Resync;

GBytes *resync_format(const Resync *resync);
void resync_clear(Resync *resync);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resync, resync_clear)

/* A patient's wish to cancel. It is sealed as if for this routing key, where the site has a key. */
#define CANCEL_SEALED_AS "CANCEL"
typedef struct {
    Id request_id;
    char uuid[4 * UUID_LIMIT + 1];
    Instant start; /* that the patient was told */
} CancelRequest;

GBytes *cancel_request_format(const CancelRequest *request);

/* These are all that the centre can ask of a site. */
typedef struct {
    enum {
        SITE_COMMAND_RESYNC,
        SITE_COMMAND_CANCEL,
        SITE_COMMAND_TERMS,
    } kind;
    Terms terms;
    CancelRequest cancel;
    Resync resync;
} SiteCommand;

MUST_USE bool site_command_parse(GBytes *body, SiteCommand *command, GError **error);
void site_command_clear(SiteCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SiteCommand, site_command_clear)

/* Why a site did not cancel. Success needs no word, since a CANCELLED event follows. */
typedef enum {
    DECLINED_REFUSED,
    DECLINED_NO_WRITE_BACK,
    DECLINED_MOVED,
    DECLINED_BEGUN,
} Declined;

typedef struct {
    Id request_id;
    Declined why;
    char detail[200]; /* the agent's own words */
} Declining;

GBytes *declining_format(const Declining *declining);
MUST_USE bool declining_parse(GBytes *body, Declining *declining, GError **error);
