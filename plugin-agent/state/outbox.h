/* Events that the broker has yet to confirm. Call these within a turn at the state. */
#pragma once

#include "common/protocol/event.h"
#include "plugin-agent/state/state.h"

typedef struct {
    int64_t id;
    const char *event_name;
    GBytes *body;
} OutboxEntry;

/*
 * Adds the event under a new id, and drops the appointment's older events that it makes needless.
 * A confirm that is still on its way for one of those names an older id, so it cannot remove this.
 */
void outbox_add(State *state, const Event *event);
/* Appends the next entries in order: a few hundred, or fewer if they are large. */
void outbox_read_after(State *state, int64_t id, GQueue *entries);
void outbox_entry_free(OutboxEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutboxEntry, outbox_entry_free)
/* Returns how many. */
int64_t outbox_remove_through(State *state, int64_t id);
int64_t outbox_count_after(State *state, int64_t id);
Instant outbox_oldest(State *state);

/* Clinical events have a line of their own, which goes first and never collapses. */
void outbox_add_urgent(State *state, const ClinicalEvent *event);
void outbox_read_urgent_after(State *state, int64_t id, GQueue *entries);
void outbox_remove_urgent_through(State *state, int64_t id);

/* For a site that exports, whose outbox no broker empties: drops what is of no more use. */
void outbox_drop_stale(State *state, Instant now);
