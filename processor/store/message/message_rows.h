/* A Message as a row. */
#pragma once

#include "common/sql/sql.h"
#include "processor/rules/appointment/appointment.h"

/* In the order in which message_from_row() takes them, each after `prefix`, such as "m.". */
char *message_rows_columns(const char *prefix);
Message message_from_row(SqlRows *rows);
/* Whether the two would be stored alike. */
bool message_rows_equal(const Message *a, const Message *b);
SqlBatch *message_rows_new(Sql *sql);
void message_rows_add(SqlBatch *batch, const Appointment *appointment, const Message *message);
/* As AppointmentMessages. `rest` follows "FROM message m". */
GArray *message_rows_select(Sql *sql, const char *rest, const Value *values, GError **error);
/* The same for these appointments. `lock` is "FOR UPDATE" or "". */
GArray *message_rows_of(Sql *sql, const GPtrArray *ids, const char *lock, GError **error);
