/* How a site and the centre find out that they disagree, and put it right. */
#pragma once

#include "common/crypto.h"
#include "common/json.h"

#define SYNC_SCHEMA_VERSION 1
#define RESYNC_UUID_LIMIT 400 /* in one command, which keeps it under BROKER_BODY_LIMIT */

/* An order-free summary of appointments and the versions that they are at. */
typedef struct {
    int64_t count;
    int64_t digest; /* the XOR of each one's term */
} Tally;

int64_t tally_term(const char *uuid, int64_t sequence);

typedef struct {
    Id agent_id; /* of its state folder */
    Id run_id;   /* of the process */
    char version[32];
    Id config_id; /* tells the centre when a rotated config is in place */
    Instant clock;
    Duration interval;
    Duration read_interval; /* 0 for an agent that reads no database */
    int64_t backlog;
    int64_t held_back; /* vanished rows that wait for a person */
    Instant last_read;
    /* Of what starts at or after `cutoff`, or is undated and open. NEVER while it is changing. */
    Instant cutoff;
    Tally tally;
} Heartbeat;

GBytes *heartbeat_format(const Heartbeat *heartbeat);
MUST_USE bool heartbeat_parse(GBytes *body, Heartbeat *heartbeat, GError **error);

/* A resync may take several commands. Each is safe to repeat. */
typedef struct {
    int64_t floor;    /* the agent's next sequence must pass this */
    GPtrArray *uuids; /* some of what the centre holds as live */
    bool last;        /* now publish everything */
} Resync;

GBytes *resync_format(const Resync *resync);
MUST_USE bool resync_parse(GBytes *body, Resync *resync, GError **error);
void resync_clear(Resync *resync);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resync, resync_clear)
