/* A Message as a row. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/database/records.h"

extern const Column MESSAGE_COLUMNS[];

/* As AppointmentMessages. `rest` follows "FROM message m". */
GArray *message_rows_select(Sql *sql, const char *rest, const Value *values, GError **error);
/* The same for these appointments. `lock` is "FOR UPDATE" or "". */
GArray *message_rows_of(Sql *sql, const GPtrArray *ids, const char *lock, GError **error);
