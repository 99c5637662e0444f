#include "plugin-agent/state/tracked.h"

Tracked tracked_find(State *state, const char *uuid)
{
    Tracked tracked = {0};
    g_autoptr(SqliteRows) rows = sqlite_query(
        state->sqlite, "SELECT id, fingerprint, twin, agreed_note FROM tracked WHERE uuid = ?",
        VALUES(as_text(uuid)));
    if (sqlite_next(rows)) {
        tracked.id = sqlite_take_int(rows);
        tracked.fingerprint = sqlite_take_int(rows);
        tracked.remembered.twin = sqlite_take_int(rows);
        tracked.remembered.agreed_note = sqlite_take_int(rows);
    }
    return tracked;
}

int64_t tracked_save(State *state, const char *uuid, int64_t fingerprint, Instant start,
                     int64_t sequence)
{
    sqlite_run(
        state->sqlite,
        "INSERT INTO tracked (uuid, fingerprint, start_at, tally_term) VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT (uuid) DO UPDATE SET fingerprint = ?2, start_at = ?3, tally_term = ?4",
        VALUES(as_text(uuid), as_int(fingerprint), as_time(start),
               as_int(tally_term(uuid, sequence))));
    return tracked_find(state, uuid).id;
}

void tracked_remember(State *state, Tracked tracked, Remembered news)
{
    Remembered old = tracked.remembered;
    int64_t twin = news.twin != 0 ? news.twin : old.twin;
    int64_t agreed_note = news.agreed_note != 0 ? news.agreed_note : old.agreed_note;
    if (twin != old.twin || agreed_note != old.agreed_note)
        sqlite_run(state->sqlite, "UPDATE tracked SET twin = ?, agreed_note = ? WHERE id = ?",
                   VALUES(as_int(twin), as_int(agreed_note), as_int(tracked.id)));
}

void tracked_forget(State *state, const char *uuid)
{
    sqlite_run(state->sqlite, "DELETE FROM tracked WHERE uuid = ?", VALUES(as_text(uuid)));
}

int64_t tracked_count(State *state, Instant since)
{
    return sqlite_query_int(state->sqlite,
                            "SELECT count(*) FROM tracked WHERE ifnull(start_at >= ?, 1)",
                            VALUES(as_int(since)));
}

SqliteRows *tracked_list_after(State *state, int64_t id, Instant since)
{
    return sqlite_query(
        state->sqlite,
        "SELECT id, uuid FROM tracked WHERE id > ? AND ifnull(start_at >= ?, 1) ORDER BY id",
        VALUES(as_int(id), as_int(since)));
}

bool tracked_tally(State *state, Instant cutoff, Tally *tally)
{
    g_autoptr(SqliteRows) rows = sqlite_query(
        state->sqlite,
        "SELECT fingerprint, tally_term FROM tracked WHERE start_at IS NULL OR start_at >= ?",
        VALUES(as_int(cutoff)));
    *tally = (Tally){0};
    while (sqlite_next(rows)) {
        if (sqlite_take_int(rows) == FINGERPRINT_UNKNOWN)
            return false;
        tally->count++;
        tally->digest ^= sqlite_take_int(rows);
    }
    return true;
}

void tracked_accept_resync(State *state, const Resync *resync)
{
    state->look_back = (LookBack){0};
    state->awaits_rest_of_resync = !resync->last;
    sqlite_run(state->sqlite, "UPDATE agent SET sequence = max(sequence, ?)",
               VALUES(as_int(resync->floor)));
    /* Once tracked, each is looked up in OpenMRS like any other, and voided if it is gone. */
    for (guint i = 0; i < resync->uuids->len; i++)
        if (g_str_is_ascii(resync->uuids->pdata[i]))
            sqlite_run(state->sqlite,
                       "INSERT OR IGNORE INTO tracked (uuid, fingerprint, tally_term)"
                       " VALUES (?, ?, 0)",
                       VALUES(as_text(resync->uuids->pdata[i]), as_int(FINGERPRINT_UNKNOWN)));
    if (resync->last)
        sqlite_run(state->sqlite, "UPDATE tracked SET fingerprint = ?",
                   VALUES(as_int(FINGERPRINT_UNKNOWN)));
}

void tracked_doubt_those_not_in_outbox(State *state)
{
    state->look_back = (LookBack){0};
    sqlite_run(
        state->sqlite,
        "UPDATE tracked SET fingerprint = ? WHERE uuid NOT IN (SELECT uuid FROM outbox WHERE "
        "NOT pushed)",
        VALUES(as_int(FINGERPRINT_UNKNOWN)));
}
