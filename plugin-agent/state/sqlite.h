/*
 * SQLite, for one thread at a time. After a failure every call does nothing until sqlite_check()
 * has reported it, so a transaction reads as a list of steps with one check at its end.
 */
#pragma once

#include "common/base/value.h"

typedef struct Sqlite Sqlite;
typedef struct SqliteRows SqliteRows;

/* A failure to open shows at the first sqlite_check(). */
Sqlite *sqlite_open(const char *path, bool read_only);
void sqlite_free(Sqlite *sqlite);
/* Whether the file has been deleted or replaced since it was opened. */
bool sqlite_has_moved(Sqlite *sqlite);

/* Several statements, with no values. */
void sqlite_script(Sqlite *sqlite, const char *script);
/* Statements are kept prepared, so each must be a constant. `values` may be NULL. */
void sqlite_run(Sqlite *sqlite, const char *statement, const Value *values);
SqliteRows *sqlite_query(Sqlite *sqlite, const char *statement, const Value *values);
/* The first column of the first row, or 0. */
int64_t sqlite_query_int(Sqlite *sqlite, const char *statement, const Value *values);

/* Reports and clears the failure, if any, rolling back. A damaged file is ERROR_INVALID. */
MUST_USE bool sqlite_check(Sqlite *sqlite, GError **error);

bool sqlite_next(SqliteRows *rows);
void sqlite_rows_free(SqliteRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqliteRows, sqlite_rows_free)
/* Each of these takes the row's next column. */
int64_t sqlite_take_int(SqliteRows *rows);
const char *sqlite_take_text(SqliteRows *rows);
GBytes *sqlite_take_bytes(SqliteRows *rows);
