#include "plugin-agent/state/sqlite.h"

#include <sqlite3.h>

#define BUSY_MILLISECONDS 5000

struct Lite {
    sqlite3 *handle;
    GHashTable *prepared; /* by the address of the statement's text */
    int failure;
};

struct LiteRows {
    Lite *lite;
    sqlite3_stmt *statement;
    int column;
};

static void note(Lite *lite, int status)
{
    if (lite->failure == SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
        lite->failure = status;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

Lite *lite_open(const char *path, bool read_only)
{
    Lite *lite = g_new0(Lite, 1);
    lite->prepared = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    int flags = read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    note(lite, sqlite3_open_v2(path, &lite->handle, flags | SQLITE_OPEN_NOMUTEX, NULL));
    sqlite3_busy_timeout(lite->handle, BUSY_MILLISECONDS);
    return lite;
}

void lite_free(Lite *lite)
{
    if (lite == NULL)
        return;
    g_hash_table_unref(lite->prepared);
    sqlite3_close(lite->handle);
    g_free(lite);
}

bool lite_has_moved(Lite *lite)
{
    int moved = 0;
    sqlite3_file_control(lite->handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

void lite_script(Lite *lite, const char *script)
{
    if (lite->failure == SQLITE_OK)
        note(lite, sqlite3_exec(lite->handle, script, NULL, NULL, NULL));
}

static int bind(sqlite3_stmt *statement, int place, Value value)
{
    switch (value.kind) {
    case VALUE_NULL:
        return sqlite3_bind_null(statement, place);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, place, value.text, -1, SQLITE_STATIC);
    case VALUE_BYTES:
        return sqlite3_bind_blob64(statement, place, g_bytes_get_data(value.bytes, NULL),
                                   g_bytes_get_size(value.bytes), SQLITE_STATIC);
    default:
        return sqlite3_bind_int64(statement, place, value.number);
    }
}

LiteRows *lite_query(Lite *lite, const char *statement, const Value *values)
{
    LiteRows *rows = g_new0(LiteRows, 1);
    rows->lite = lite;
    rows->statement = g_hash_table_lookup(lite->prepared, statement);
    if (rows->statement == NULL && lite->failure == SQLITE_OK) {
        note(lite, sqlite3_prepare_v2(lite->handle, statement, -1, &rows->statement, NULL));
        g_hash_table_insert(lite->prepared, (void *)statement, rows->statement);
    }
    for (int i = 0; lite->failure == SQLITE_OK && values != NULL && values[i].kind != VALUE_END;
         i++)
        note(lite, bind(rows->statement, i + 1, values[i]));
    return rows;
}

void lite_run(Lite *lite, const char *statement, const Value *values)
{
    g_autoptr(LiteRows) rows = lite_query(lite, statement, values);
    lite_next(rows);
}

int64_t lite_query_int(Lite *lite, const char *statement, const Value *values)
{
    g_autoptr(LiteRows) rows = lite_query(lite, statement, values);
    return lite_next(rows) ? lite_take_int(rows) : 0;
}

bool lite_check(Lite *lite, GError **error)
{
    int failure = lite->failure;
    if (failure == SQLITE_OK)
        return true;
    lite->failure = SQLITE_OK;
    if (!sqlite3_get_autocommit(lite->handle))
        sqlite3_exec(lite->handle, "ROLLBACK", NULL, NULL, NULL);
    bool damaged = failure == SQLITE_CORRUPT || failure == SQLITE_NOTADB;
    return fail(error, damaged ? ERROR_INVALID : ERROR_UNAVAILABLE, "%s", sqlite3_errstr(failure));
}

bool lite_next(LiteRows *rows)
{
    if (rows->lite->failure != SQLITE_OK)
        return false;
    int status = sqlite3_step(rows->statement);
    note(rows->lite, status);
    rows->column = 0;
    return status == SQLITE_ROW;
}

void lite_rows_free(LiteRows *rows)
{
    sqlite3_reset(rows->statement);
    g_free(rows);
}

int64_t lite_take_int(LiteRows *rows)
{
    return sqlite3_column_int64(rows->statement, rows->column++);
}

const char *lite_take_text(LiteRows *rows)
{
    return (const char *)sqlite3_column_text(rows->statement, rows->column++);
}

GBytes *lite_take_bytes(LiteRows *rows)
{
    const void *data = sqlite3_column_blob(rows->statement, rows->column);
    return g_bytes_new(data, (gsize)sqlite3_column_bytes(rows->statement, rows->column++));
}
