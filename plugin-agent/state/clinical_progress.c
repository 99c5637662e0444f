#include "plugin-agent/state/clinical_progress.h"

#define OPEN_BATCH 250

Cursor clinical_progress_read_cursor(State *state, Workflow workflow)
{
    Cursor cursor = {0};
    g_autoptr(SqliteRows) rows = sqlite_query(
        state->sqlite, "SELECT floor, next_floor, next_floor_at FROM cursor WHERE workflow = ?",
        VALUES(as_int(workflow)));
    if (sqlite_next(rows)) {
        cursor.floor = sqlite_take_int(rows);
        cursor.next_floor = sqlite_take_int(rows);
        cursor.next_floor_at = sqlite_take_int(rows);
    }
    return cursor;
}

void clinical_progress_write_cursor(State *state, Workflow workflow, Cursor cursor)
{
    Cursor stored = clinical_progress_read_cursor(state, workflow);
    if (stored.floor == cursor.floor && stored.next_floor_at == cursor.next_floor_at)
        return;
    sqlite_run(state->sqlite,
               "REPLACE INTO cursor (workflow, floor, next_floor, next_floor_at)"
               " VALUES (?, ?, ?, ?)",
               VALUES(as_int(workflow), as_int(cursor.floor), as_int(cursor.next_floor),
                      as_int(cursor.next_floor_at)));
    sqlite_run(state->sqlite, "DELETE FROM raised WHERE workflow = ? AND row_id <= ? AND NOT open",
               VALUES(as_int(workflow), as_int(cursor.floor)));
}

void clinical_progress_drop_cursors_but(State *state, Workflows wanted)
{
    sqlite_run(state->sqlite, "DELETE FROM cursor WHERE workflow & ? = 0", VALUES(as_int(wanted)));
}

bool clinical_progress_has(State *state, Workflow workflow, const char *uuid)
{
    return sqlite_query_int(state->sqlite, "SELECT 1 FROM raised WHERE workflow = ? AND uuid = ?",
                            VALUES(as_int(workflow), as_text(uuid))) != 0;
}

void clinical_progress_add(State *state, Workflow workflow, const char *uuid, int64_t row_id,
                           bool open)
{
    sqlite_run(state->sqlite,
               "REPLACE INTO raised (workflow, uuid, row_id, open) VALUES (?, ?, ?, ?)",
               VALUES(as_int(workflow), as_text(uuid), as_int(row_id), as_bool(open)));
}

GPtrArray *clinical_progress_open_after(State *state, const char *uuid)
{
    GPtrArray *uuids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(SqliteRows) rows = sqlite_query(
        state->sqlite,
        "SELECT uuid FROM raised WHERE workflow = ? AND uuid > ? AND open ORDER BY uuid LIMIT ?",
        VALUES(as_int(WORKFLOW_RECONCILIATION), as_text(uuid), as_int(OPEN_BATCH)));
    while (sqlite_next(rows))
        g_ptr_array_add(uuids, g_strdup(sqlite_take_text(rows)));
    return uuids;
}

void clinical_progress_close(State *state, const char *uuid)
{
    sqlite_run(state->sqlite, "UPDATE raised SET open = 0 WHERE workflow = ? AND uuid = ?",
               VALUES(as_int(WORKFLOW_RECONCILIATION), as_text(uuid)));
}
