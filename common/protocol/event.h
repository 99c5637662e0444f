/* An appointment event, as docs/events.md defines it. */
#pragma once

#include "common/protocol/facts.h"

#define EVENT_SIZE_LIMIT 65536
#define EVENT_SCHEMA_VERSION 1
#define EXCLUDED_STATUS "Excluded"

/* Stored in the agent's state, so a value never changes. */
typedef enum {
    EVENT_UNSTATED = 0,
    EVENT_CREATED = 1,
    EVENT_UPDATED = 2,
    EVENT_CANCELLED = 3,
    EVENT_VOIDED = 4,
} EventType;

typedef struct {
    EventType type;
    char *appointment_uuid;
    WrittenTime timestamp;
    Facts facts;
    int64_t schema_version; /* 0 from a plugin */
    char *event_id;
    char *agent_id;
    int64_t sequence;
    bool catch_up; /* brought by a first sync or a resync, so not news */
    bool redated;  /* an old row that has been given a coming date, and no new booking */
} Event;

const char *event_type_name(EventType type);
/* EVENT_UNSTATED if it is no event's name. */
EventType event_type_from_name(const char *name);
bool event_type_ends_appointment(EventType type);
/* An exclusion is a void with a status of its own, so an older centre stops its messages too. */
bool event_is_exclusion(EventType type, const char *status);
/* OpenMRS voids a row without changing its status, and a plugin's cancellation may give none. */
const char *event_shown_status(EventType last, const char *status);

/* `type` is the routing key's, or EVENT_UNSTATED where the body must say. */
Event *event_parse(GBytes *body, const char *tenant, EventType type, GError **error);
/* The checks that events of every kind begin with: size, JSON, version and tenant. */
Json *event_open(GBytes *body, const char *tenant, int64_t *version, GError **error);
MUST_USE bool event_check_size(GBytes *body, GError **error);
GBytes *event_format(const Event *event, const char *tenant);
void event_free(Event *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Event, event_free)

/* The facts that the event speaks for: those it gives, and those whose absence means "none". */
FactSet event_stated_facts(const Event *event);
/* Orders events of one appointment: by version, then cancellation over update over creation. */
int64_t event_precedence(EventType type, int64_t version);
EventType event_type_of_precedence(int64_t precedence);
int64_t event_version_of_precedence(int64_t precedence);
