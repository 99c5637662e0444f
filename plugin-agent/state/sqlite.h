/*
 * SQLite, for one thread at a time. After a failure every call does nothing until lite_check()
 * has reported it, so a transaction reads as a list of steps with one check at its end.
 */
#pragma once

#include "common/base/value.h"

typedef struct Lite Lite;
typedef struct LiteRows LiteRows;

/* A failure to open shows at the first lite_check(). */
Lite *lite_open(const char *path, bool read_only);
void lite_free(Lite *lite);
/* Whether the file has been deleted or replaced since it was opened. */
bool lite_has_moved(Lite *lite);

/* Several statements, with no values. */
void lite_script(Lite *lite, const char *script);
/* Statements are kept prepared, so each must be a constant. `values` may be NULL. */
void lite_run(Lite *lite, const char *statement, const Value *values);
LiteRows *lite_query(Lite *lite, const char *statement, const Value *values);
/* The first column of the first row, or 0. */
int64_t lite_query_int(Lite *lite, const char *statement, const Value *values);

/* Reports and clears the failure, if any, rolling back. A damaged file is ERROR_INVALID. */
MUST_USE bool lite_check(Lite *lite, GError **error);

bool lite_next(LiteRows *rows);
void lite_rows_free(LiteRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiteRows, lite_rows_free)
/* Each of these takes the row's next column. */
int64_t lite_take_int(LiteRows *rows);
const char *lite_take_text(LiteRows *rows);
GBytes *lite_take_bytes(LiteRows *rows);
