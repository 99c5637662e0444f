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

/* What an agent does with the return dates on its site's forms. It stores the number. */
typedef enum {
    RETURN_DATES_ABSENT, /* the site has none, or its settings say `none` */
    RETURN_DATES_READ,
    RETURN_DATES_OFF,          /* until someone at the site turns them on */
    RETURN_DATES_AWAIT_CENTRE, /* it has no terms, so the centre may not understand them */
} ReturnDateUse;

/* NULL for RETURN_DATES_ABSENT. */
const char *return_date_use_name(ReturnDateUse use);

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
    Id terms_id;            /* of the terms that it has, or NO_TERMS; empty if it takes none */
    char distribution[40];  /* of OpenMRS, as the agent found it; or empty */
    ReturnDateUse return_dates;
    int64_t return_dates_found; /* patients with a coming one, whether or not they are read */
    int64_t times_in_doubt;     /* coming appointments that were saved in another time zone */
} Heartbeat;

GBytes *heartbeat_format(const Heartbeat *heartbeat);
MUST_USE bool heartbeat_parse(GBytes *body, Heartbeat *heartbeat, GError **error);
