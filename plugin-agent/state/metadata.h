/* What the agent remembers about itself. Call these within a turn at the state. */
#pragma once

#include "common/protocol/heartbeat.h"
#include "plugin-agent/state/state.h"

typedef struct {
    int64_t sequence;  /* the last that was given out */
    int64_t held_back; /* vanished rows that wait for a person */
    int64_t scope;     /* a digest of the settings that chose the past rows of the last look back */
    int64_t return_scope; /* a digest of the concepts that the last look back read; 0 for none */
    Instant last_error_at;
    char last_error[512];

    /* These are as the last whole read found them. */
    Duration entry_delay;
    int64_t times_in_doubt;
    int64_t return_dates_found;
    ReturnDateUse return_dates_use;
    char visits_problem[256]; /* why it could not look for visits; or empty */
    char distribution[sizeof(Heartbeat){0}.distribution];

    Id agent_id;
    bool has_synced;            /* a read has run to its end */
    bool released;              /* a person has said to go on with the rows that are held back */
    bool predates_return_dates; /* a release that read none has used this folder */
} Metadata;

Metadata metadata_read(State *state);
/* Writes only if something differs from what is stored. */
void metadata_write(State *state, const Metadata *metadata);
