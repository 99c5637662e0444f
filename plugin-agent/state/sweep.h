/*
 * The order in which the outbox is sent. A sweep covers the events that were there when it began,
 * by rank and then by id, so one small place says what has gone, however long the backlog is.
 * Call these within a turn at the state.
 */
#pragma once

#include "plugin-agent/state/outbox.h"

/* Appends the next entries, if any, and moves past them. One sweep's end begins the next. */
void sweep_read(State *state, SweepPlace *place, GQueue *entries);
int64_t sweep_count_after(State *state, SweepPlace place);
/* Returns how many. */
int64_t sweep_remove_through(State *state, SweepPlace place);
/* Where to begin again, with newer events in their order, once all up to `place` is removed. */
SweepPlace sweep_abandon(SweepPlace place);
