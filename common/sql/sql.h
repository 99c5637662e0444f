/*
 * A connection to MariaDB or MySQL, for one thread. Each ? in a statement takes the next value,
 * escaped. It never reconnects by itself, which would lose a transaction unnoticed.
 */
#pragma once

#include "common/base/value.h"
#include "common/config/endpoint.h"

typedef struct {
    const Endpoint *endpoint;
    bool tls; /* verified, or no connection */
    const char *ca_file;
    bool without_database; /* to create it */
    Duration patience;     /* for one statement */
} SqlTarget;

typedef struct Sql Sql;
typedef struct SqlRows SqlRows;
typedef struct SqlBatch SqlBatch;

/* Call once, before any thread starts. */
void sql_init(void);
Sql *sql_connect(const SqlTarget *target, GError **error);
void sql_free(Sql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sql, sql_free)

/* `values` may be NULL. */
MUST_USE bool sql_run(Sql *sql, const char *statement, const Value *values, GError **error);
/* Rows that the last statement matched. */
int64_t sql_matched(Sql *sql);
/* How many statements on this connection have found a row to write. */
int64_t sql_writes(const Sql *sql);
/* For building a statement in parts. */
void sql_append(Sql *sql, GString *statement, const char *part, const Value *values);
/* Appends the part, with its one value, unless that is null. */
void sql_append_given(Sql *sql, GString *statement, const char *part, Value value);
/* `name` in backticks. */
char *sql_identifier(const char *name);

/* Reads the whole result into memory. */
SqlRows *sql_query(Sql *sql, const char *statement, const Value *values, GError **error);
/* Reads a row at a time. The connection can do nothing else until the rows are freed. */
SqlRows *sql_stream(Sql *sql, const char *statement, const Value *values, GError **error);
/* The first column of the first row, or 0. */
MUST_USE bool sql_query_int(Sql *sql, const char *statement, const Value *values, int64_t *number,
                            GError **error);
/* The first column of every row. */
GPtrArray *sql_query_texts(Sql *sql, const char *statement, const Value *values, GError **error);

/* Gives each row to the sink. `columns` has their names, and values that show only their kinds. */
MUST_USE bool sql_list(Sql *sql, const char *statement, const Field *columns, RowSink sink,
                       GError **error);
/* clang-format off */
#define TEXT_COLUMN(name) {name, {.kind = VALUE_TEXT}}
#define INT_COLUMN(name) {name, {.kind = VALUE_INT}}
#define TIME_COLUMN(name) {name, {.kind = VALUE_TIME}}
/* clang-format on */

bool sql_next(SqlRows *rows);
/* After a stream's last row: whether that was really its end. */
MUST_USE bool sql_rows_complete(SqlRows *rows, GError **error);
void sql_rows_free(SqlRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlRows, sql_rows_free)

/* Each of these takes the row's next column. NULL gives NULL or 0. Text lasts until sql_next(). */
const char *sql_take_text(SqlRows *rows);
int64_t sql_take_int(SqlRows *rows);
bool sql_take_bool(SqlRows *rows);
GBytes *sql_take_bytes(SqlRows *rows);

/* Many rows in few statements. `tail` is "" or an ON DUPLICATE KEY clause. */
SqlBatch *sql_insert_new(Sql *sql, const char *table, const char *columns, const char *tail);
/* Rows give the `fixed` columns and then the `changing` ones, which replace a stored row's. */
SqlBatch *sql_upsert_new(Sql *sql, const char *table, const char *fixed, const char *changing);
void sql_batch_add(SqlBatch *batch, const Value *values);
/* Sends what is left, and reports the first failure. */
MUST_USE bool sql_batch_finish(SqlBatch *batch, GError **error);
void sql_batch_free(SqlBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlBatch, sql_batch_free)
