/*
 * The agent's own copy of OpenMRS: for each appointment that the centre has been told of, a
 * fingerprint of what it was told. Call these within a turn at the state.
 */
#pragma once

#include "common/protocol/heartbeat.h"
#include "common/protocol/site_command.h"
#include "plugin-agent/openmrs/memory.h"
#include "plugin-agent/state/state.h"

/* Matches no appointment, so the next read publishes it again. */
#define FINGERPRINT_UNKNOWN 0

typedef struct {
    int64_t id; /* small and dense, so that a read can tick rows off in a bitmap; 0 if untracked */
    int64_t fingerprint;
    Remembered remembered;
} Tracked;

Tracked tracked_find(State *state, const char *uuid);
/* Returns the row's id. */
int64_t tracked_save(State *state, const char *uuid, int64_t fingerprint, Instant start,
                     int64_t sequence);
/* What is 0 in `news` stays as it was. Nothing is written unless something differs. */
void tracked_remember(State *state, Tracked tracked, Remembered news);
void tracked_forget(State *state, const char *uuid);
/* These two take those that start at or after `since`, or are undated. NEVER takes all. */
int64_t tracked_count(State *state, Instant since);
/* Rows of id and uuid, in order of id. */
SqliteRows *tracked_list_after(State *state, int64_t id, Instant since);
/* False while a resync has rows that are yet to be read again. */
bool tracked_tally(State *state, Instant cutoff, Tally *tally);
void tracked_accept_resync(State *state, const Resync *resync);
/* Has the next read publish them again, so that the outbox holds the whole state. */
void tracked_doubt_those_not_in_outbox(State *state);
