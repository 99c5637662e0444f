#include "plugin-agent/state/tracked.h"

Tracked tracked_find(State *state, const char *uuid)
{
    Tracked tracked = {0};
    g_autoptr(LiteRows) rows = lite_query(
        state->lite, "SELECT id, fingerprint FROM tracked WHERE uuid = ?", VALUES(as_text(uuid)));
    if (lite_next(rows)) {
        tracked.id = lite_take_int(rows);
        tracked.fingerprint = lite_take_int(rows);
    }
    return tracked;
}

int64_t tracked_save(State *state, const char *uuid, int64_t fingerprint, Instant start,
                     int64_t sequence)
{
    lite_run(state->lite,
             "INSERT INTO tracked (uuid, fingerprint, start_at, tally_term) VALUES (?1, ?2, ?3, ?4)"
             " ON CONFLICT (uuid) DO UPDATE SET fingerprint = ?2, start_at = ?3, tally_term = ?4",
             VALUES(as_text(uuid), as_int(fingerprint), as_time(start),
                    as_int(tally_term(uuid, sequence))));
    return tracked_find(state, uuid).id;
}

void tracked_forget(State *state, const char *uuid)
{
    lite_run(state->lite, "DELETE FROM tracked WHERE uuid = ?", VALUES(as_text(uuid)));
}

int64_t tracked_count(State *state)
{
    return lite_query_int(state->lite, "SELECT count(*) FROM tracked", NULL);
}

LiteRows *tracked_list_after(State *state, int64_t id)
{
    return lite_query(state->lite, "SELECT id, uuid FROM tracked WHERE id > ? ORDER BY id",
                      VALUES(as_int(id)));
}

bool tracked_tally(State *state, Instant cutoff, Tally *tally)
{
    g_autoptr(LiteRows) rows = lite_query(
        state->lite,
        "SELECT fingerprint, tally_term FROM tracked WHERE start_at IS NULL OR start_at >= ?",
        VALUES(as_int(cutoff)));
    *tally = (Tally){0};
    while (lite_next(rows)) {
        if (lite_take_int(rows) == FINGERPRINT_UNKNOWN)
            return false;
        tally->count++;
        tally->digest ^= lite_take_int(rows);
    }
    return true;
}

void tracked_accept_resync(State *state, const Resync *resync)
{
    lite_run(state->lite, "UPDATE agent SET sequence = max(sequence, ?)",
             VALUES(as_int(resync->floor)));
    /* Once tracked, each is looked up in OpenMRS like any other, and voided if it is gone. */
    for (guint i = 0; i < resync->uuids->len; i++)
        if (g_str_is_ascii(resync->uuids->pdata[i]))
            lite_run(state->lite,
                     "INSERT OR IGNORE INTO tracked (uuid, fingerprint, tally_term)"
                     " VALUES (?, ?, 0)",
                     VALUES(as_text(resync->uuids->pdata[i]), as_int(FINGERPRINT_UNKNOWN)));
    if (resync->last)
        lite_run(state->lite, "UPDATE tracked SET fingerprint = ?",
                 VALUES(as_int(FINGERPRINT_UNKNOWN)));
}

void tracked_doubt_those_not_in_outbox(State *state)
{
    lite_run(state->lite,
             "UPDATE tracked SET fingerprint = ? WHERE uuid NOT IN (SELECT uuid FROM outbox WHERE "
             "NOT pushed)",
             VALUES(as_int(FINGERPRINT_UNKNOWN)));
}
