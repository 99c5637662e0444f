/* Events that the broker has yet to confirm. Call these within a turn at the state. */
#pragma once

#include "common/protocol/event.h"
#include "plugin-agent/state/state.h"

/* An event's rank is the start that makes it urgent, or one of these. The lowest goes first. */
#define NEEDED_AT_ONCE 0
#define NEEDED_LAST INSTANT_MAX

/* One read takes so many entries, or fewer if they are large. */
#define OUTBOX_READ_ENTRIES 500
#define OUTBOX_READ_BYTES ((size_t)512 * 1024)

/*
 * Behind it are all ids up to `floor`, and those up to `top` that sort no later than `needed_at`
 * and `id`. All zeroes is the beginning.
 */
typedef struct {
    int64_t floor;
    int64_t top;
    Instant needed_at;
    int64_t id;
} SweepPlace;

typedef struct {
    int64_t id;
    const char *event_name;
    GBytes *body;
    SweepPlace place; /* if a sweep read it */
} OutboxEntry;

/*
 * Adds the event under a new id, and drops the appointment's older events that it makes needless.
 * A confirm that is still on its way for one of those names an older id, so it cannot remove this.
 */
void outbox_add(State *state, const Event *event);
/* The same, but the older events stay. */
void outbox_add_behind(State *state, const Event *event);
/* Appends the next entries in the order that they were added. */
void outbox_read_after(State *state, int64_t id, GQueue *entries);
/* From a row that begins with id, type and body. */
OutboxEntry *outbox_take_entry(SqliteRows *rows, bool urgent);
void outbox_entry_free(OutboxEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutboxEntry, outbox_entry_free)
/* Clinical events too. */
int64_t outbox_count(State *state);
Instant outbox_oldest(State *state);
bool outbox_has(State *state, const char *uuid);

/* Clinical events have a line of their own, which goes first and never collapses. */
void outbox_add_urgent(State *state, const ClinicalEvent *event);
void outbox_read_urgent_after(State *state, int64_t id, GQueue *entries);
int64_t outbox_count_urgent_after(State *state, int64_t id);
void outbox_remove_urgent_through(State *state, int64_t id);

/* For a site that exports, whose outbox no broker empties: drops what is of no more use. */
void outbox_drop_stale(State *state, Instant now);
