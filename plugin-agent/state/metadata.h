/* What the agent remembers about itself. Call these within a turn at the state. */
#pragma once

#include "common/protocol/heartbeat.h"
#include "plugin-agent/state/state.h"

typedef struct {
    Id agent_id;
    int64_t sequence;  /* the last that was given out */
    bool has_synced;   /* a read has run to its end */
    int64_t held_back; /* vanished rows that wait for a person */
    bool released;     /* and that person has said to go on */
    char last_error[512];
    Instant last_error_at;
    int64_t scope; /* a digest of the settings that chose the past rows of the last look back */
    Duration entry_delay;
    char visits_problem[256];   /* why the last read could not look for visits; or empty */
    bool predates_return_dates; /* a release that read none has used this folder */
    int64_t return_scope; /* a digest of the concepts that the last look back read; 0 for none */
    /* These are as the last whole read found them. */
    ReturnDateUse return_dates_use;
    int64_t return_dates_found;
    int64_t times_in_doubt;
    char distribution[sizeof(Heartbeat){0}.distribution];
} Metadata;

Metadata metadata_read(State *state);
/* Writes only if something differs from what is stored. */
void metadata_write(State *state, const Metadata *metadata);
