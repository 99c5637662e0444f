#include "plugin-agent/state/sqlite.h"

#include <sqlite3.h>

#define BUSY_MILLISECONDS 5000

struct Sqlite {
    sqlite3 *handle;
    GHashTable *prepared; /* by the address of the statement's text */
    int failure;
};

struct SqliteRows {
    Sqlite *sqlite;
    sqlite3_stmt *statement;
    int column;
};

static void note(Sqlite *sqlite, int status)
{
    if (sqlite->failure == SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE)
        sqlite->failure = status;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

Sqlite *sqlite_open(const char *path, bool read_only)
{
    Sqlite *sqlite = g_new0(Sqlite, 1);
    sqlite->prepared = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    int flags = read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    note(sqlite, sqlite3_open_v2(path, &sqlite->handle, flags | SQLITE_OPEN_NOMUTEX, NULL));
    sqlite3_busy_timeout(sqlite->handle, BUSY_MILLISECONDS);
    return sqlite;
}

void sqlite_free(Sqlite *sqlite)
{
    if (sqlite == NULL)
        return;
    g_hash_table_unref(sqlite->prepared);
    sqlite3_close(sqlite->handle);
    g_free(sqlite);
}

bool sqlite_has_moved(Sqlite *sqlite)
{
    int moved = 0;
    sqlite3_file_control(sqlite->handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

void sqlite_script(Sqlite *sqlite, const char *script)
{
    if (sqlite->failure == SQLITE_OK)
        note(sqlite, sqlite3_exec(sqlite->handle, script, NULL, NULL, NULL));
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

SqliteRows *sqlite_query(Sqlite *sqlite, const char *statement, const Value *values)
{
    SqliteRows *rows = g_new0(SqliteRows, 1);
    rows->sqlite = sqlite;
    rows->statement = g_hash_table_lookup(sqlite->prepared, statement);
    if (rows->statement == NULL && sqlite->failure == SQLITE_OK) {
        note(sqlite, sqlite3_prepare_v2(sqlite->handle, statement, -1, &rows->statement, NULL));
        g_hash_table_insert(sqlite->prepared, (void *)statement, rows->statement);
    }
    for (int i = 0; sqlite->failure == SQLITE_OK && values != NULL && values[i].kind != VALUE_END;
         i++)
        note(sqlite, bind(rows->statement, i + 1, values[i]));
    return rows;
}

void sqlite_run(Sqlite *sqlite, const char *statement, const Value *values)
{
    g_autoptr(SqliteRows) rows = sqlite_query(sqlite, statement, values);
    sqlite_next(rows);
}

int64_t sqlite_query_int(Sqlite *sqlite, const char *statement, const Value *values)
{
    g_autoptr(SqliteRows) rows = sqlite_query(sqlite, statement, values);
    return sqlite_next(rows) ? sqlite_take_int(rows) : 0;
}

bool sqlite_check(Sqlite *sqlite, GError **error)
{
    int failure = sqlite->failure;
    if (failure == SQLITE_OK)
        return true;
    sqlite->failure = SQLITE_OK;
    if (!sqlite3_get_autocommit(sqlite->handle))
        sqlite3_exec(sqlite->handle, "ROLLBACK", NULL, NULL, NULL);
    bool damaged = failure == SQLITE_CORRUPT || failure == SQLITE_NOTADB;
    return fail(error, damaged ? ERROR_INVALID : ERROR_UNAVAILABLE, "%s", sqlite3_errstr(failure));
}

bool sqlite_next(SqliteRows *rows)
{
    if (rows->sqlite->failure != SQLITE_OK)
        return false;
    int status = sqlite3_step(rows->statement);
    note(rows->sqlite, status);
    rows->column = 0;
    return status == SQLITE_ROW;
}

void sqlite_rows_free(SqliteRows *rows)
{
    sqlite3_reset(rows->statement);
    g_free(rows);
}

int64_t sqlite_take_int(SqliteRows *rows)
{
    return sqlite3_column_int64(rows->statement, rows->column++);
}

const char *sqlite_take_text(SqliteRows *rows)
{
    return (const char *)sqlite3_column_text(rows->statement, rows->column++);
}

GBytes *sqlite_take_bytes(SqliteRows *rows)
{
    const void *data = sqlite3_column_blob(rows->statement, rows->column);
    return g_bytes_new(data, (gsize)sqlite3_column_bytes(rows->statement, rows->column++));
}
