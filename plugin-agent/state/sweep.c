/*
 * Each step is two statements, for the place's own rank and for the others: given a pair to
 * compare, SQLite seeks by the rank alone, and thousands of visits can share a start.
 */
#include "plugin-agent/state/sweep.h"

#define BY_NEED " FROM outbox INDEXED BY outbox_by_need WHERE "
#define REST_OF_RANK BY_NEED "needed_at = ?3 AND id > ?4 AND id <= ?2"
#define LATER_RANKS BY_NEED "needed_at > ?3 AND id > ?1 AND id <= ?2"
#define KNOWN_TYPE " AND type BETWEEN ?5 AND ?6"

static void read_some(State *state, const char *statement, SweepPlace *place, GQueue *entries)
{
    g_autoptr(SqliteRows) rows =
        sqlite_query(state->sqlite, statement,
                     VALUES(as_int(place->floor), as_int(place->top), as_int(place->needed_at),
                            as_int(place->id), as_int(EVENT_CREATED), as_int(EVENT_VOIDED)));
    size_t bytes = 0;
    for (int count = 0; count < OUTBOX_READ_ENTRIES && bytes < OUTBOX_READ_BYTES; count++) {
        if (!sqlite_next(rows))
            return;
        OutboxEntry *entry = outbox_take_entry(rows, false);
        place->id = entry->id;
        place->needed_at = sqlite_take_int(rows);
        entry->place = *place;
        bytes += g_bytes_get_size(entry->body);
        g_queue_push_tail(entries, entry);
    }
}

static bool read_in_sweep(State *state, SweepPlace *place, GQueue *entries)
{
    if (place->top == place->floor)
        return false;
    guint before = entries->length;
    read_some(state, "SELECT id, type, body, needed_at" REST_OF_RANK KNOWN_TYPE " ORDER BY id",
              place, entries);
    if (entries->length == before)
        read_some(state,
                  "SELECT id, type, body, needed_at" LATER_RANKS KNOWN_TYPE
                  " ORDER BY needed_at, id",
                  place, entries);
    return entries->length > before;
}

void sweep_read(State *state, SweepPlace *place, GQueue *entries)
{
    if (read_in_sweep(state, place, entries))
        return;
    *place = (SweepPlace){
        .floor = place->top, .top = state->last_outbox_id, .needed_at = NEEDED_AT_ONCE - 1};
    read_in_sweep(state, place, entries);
}

int64_t sweep_count_after(State *state, SweepPlace place)
{
    return sqlite_query_int(
        state->sqlite,
        "SELECT (SELECT count(*) FROM outbox WHERE id > ?2)"
        " + (SELECT count(*)" REST_OF_RANK ") + (SELECT count(*)" LATER_RANKS ")",
        VALUES(as_int(place.floor), as_int(place.top), as_int(place.needed_at), as_int(place.id)));
}

static int64_t remove_some(State *state, const char *statement, const Value *values)
{
    sqlite_run(state->sqlite, statement, values);
    return sqlite_query_int(state->sqlite, "SELECT changes()", NULL);
}

int64_t sweep_remove_through(State *state, SweepPlace place)
{
    int64_t count =
        remove_some(state, "DELETE FROM outbox WHERE id <= ?", VALUES(as_int(place.floor)));
    count += remove_some(state, "DELETE" BY_NEED "needed_at < ? AND id <= ?",
                         VALUES(as_int(place.needed_at), as_int(place.top)));
    return count + remove_some(state, "DELETE" BY_NEED "needed_at = ? AND id <= ?",
                               VALUES(as_int(place.needed_at), as_int(place.id)));
}

SweepPlace sweep_abandon(SweepPlace place)
{
    return (SweepPlace){.floor = place.floor, .top = place.floor};
}
