#include "plugin-agent/state/clinical_progress.h"

#define OPEN_BATCH 250

Cursor raised_read_cursor(State *state, Workflow workflow)
{
    Cursor cursor = {0};
    g_autoptr(LiteRows) rows = lite_query(
        state->lite, "SELECT floor, next_floor, next_floor_at FROM cursor WHERE workflow = ?",
        VALUES(as_int(workflow)));
    if (lite_next(rows)) {
        cursor.floor = lite_take_int(rows);
        cursor.next_floor = lite_take_int(rows);
        cursor.next_floor_at = lite_take_int(rows);
    }
    return cursor;
}

void raised_write_cursor(State *state, Workflow workflow, Cursor cursor)
{
    Cursor stored = raised_read_cursor(state, workflow);
    if (stored.floor == cursor.floor && stored.next_floor_at == cursor.next_floor_at)
        return;
    lite_run(state->lite, "REPLACE INTO cursor VALUES (?, ?, ?, ?)",
             VALUES(as_int(workflow), as_int(cursor.floor), as_int(cursor.next_floor),
                    as_int(cursor.next_floor_at)));
    lite_run(state->lite, "DELETE FROM raised WHERE workflow = ? AND row_id <= ? AND NOT open",
             VALUES(as_int(workflow), as_int(cursor.floor)));
}

void raised_drop_cursors_but(State *state, Workflows wanted)
{
    lite_run(state->lite, "DELETE FROM cursor WHERE workflow & ? = 0", VALUES(as_int(wanted)));
}

bool raised_has(State *state, Workflow workflow, const char *uuid)
{
    return lite_query_int(state->lite, "SELECT 1 FROM raised WHERE workflow = ? AND uuid = ?",
                          VALUES(as_int(workflow), as_text(uuid))) != 0;
}

void raised_add(State *state, Workflow workflow, const char *uuid, int64_t row_id, bool open)
{
    lite_run(state->lite, "REPLACE INTO raised VALUES (?, ?, ?, ?)",
             VALUES(as_int(workflow), as_text(uuid), as_int(row_id), as_bool(open)));
}

GPtrArray *raised_open_after(State *state, const char *uuid)
{
    GPtrArray *uuids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(LiteRows) rows = lite_query(
        state->lite,
        "SELECT uuid FROM raised WHERE workflow = ? AND uuid > ? AND open ORDER BY uuid LIMIT ?",
        VALUES(as_int(WORKFLOW_RECONCILIATION), as_text(uuid), as_int(OPEN_BATCH)));
    while (lite_next(rows))
        g_ptr_array_add(uuids, g_strdup(lite_take_text(rows)));
    return uuids;
}

void raised_close(State *state, const char *uuid)
{
    lite_run(state->lite, "UPDATE raised SET open = 0 WHERE workflow = ? AND uuid = ?",
             VALUES(as_int(WORKFLOW_RECONCILIATION), as_text(uuid)));
}
