/* What the agent remembers about itself. Call these within a turn at the state. */
#pragma once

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
    char visits_problem[256]; /* why the last read could not look for visits; or empty */
} Metadata;

Metadata metadata_read(State *state);
/* Writes only if something differs from what is stored. */
void metadata_write(State *state, const Metadata *metadata);
