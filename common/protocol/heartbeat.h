/* What an agent says of itself at each interval. */
#pragma once

#include "common/base/instant.h"
#include "common/crypto/crypto.h"

#define HEARTBEAT_SCHEMA_VERSION 1
/* An appointment is watched until so many days after its own have ended. */
#define USUAL_WATCH_DAYS 35
#define MOST_WATCH_DAYS 120

/* An order-free summary of appointments and the versions that they are at. */
typedef struct {
    int64_t count;
    int64_t digest; /* the XOR of each one's term */
} Tally;

int64_t tally_term(const char *uuid, int64_t sequence);

typedef struct {
    Id agent_id; /* of its state folder */
    Id run_id;   /* of the process */
    /* Of its state folder in this boot of its machine, where only one process runs at a time. */
    Id place_id;
    char version[32];
    Id config_id; /* tells the centre when a rotated config is in place */
    Id key_id;    /* of its sealing key, if it has one */
    bool write_back;
    Instant clock;
    Duration interval;
    Duration read_interval; /* 0 for an agent that reads no database */
    int64_t backlog;
    int64_t held_back; /* vanished rows that wait for a person */
    Instant last_read;
    char read_problem[200]; /* why its last read failed, in its own words; or empty */
    int64_t
        unmatched_exclusions; /* services and locations that it is to exclude, and cannot find */
    /* Of what starts at or after `cutoff`, or is undated and open. NEVER while it is changing. */
    Instant cutoff;
    Tally tally;
    /* These are 0 from an agent that does not look for visits. */
    int64_t watch_days;
    Instant visits_read_at; /* when the last whole look began whose findings are ahead of this */
    Duration entry_delay;   /* nine visits in ten are typed in within this of their day's end */
} Heartbeat;

GBytes *heartbeat_format(const Heartbeat *heartbeat);
MUST_USE bool heartbeat_parse(GBytes *body, Heartbeat *heartbeat, GError **error);
