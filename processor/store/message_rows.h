/* A Message as a row. For the files of store/ only. */
#pragma once

#include "common/sql/sql.h"
#include "processor/rules/appointment/appointment.h"

/* In the order in which message_from_row() takes them. The table's alias is `m`. */
#define MESSAGE_COLUMNS                                                                          \
    "m.id, m.kind, m.start_at, m.wall, m.offset_from_start, m.state, m.reason, m.waiting_for,"   \
    " m.ready_at, m.due_at, m.not_before, m.wake_at, m.expires_at, m.attempts, m.attempted_at, " \
    "m.provider,"                                                                                \
    " m.route, m.tries, m.claim, m.maybe_sent, m.group_key, m.dead_letter"

Message message_from_row(SqlRows *rows);
SqlBatch *message_rows_new(Sql *sql);
void message_rows_add(SqlBatch *batch, const Appointment *appointment, const Message *message);
/* Rows of an appointment's id, then MESSAGE_COLUMNS. `lock` is "FOR UPDATE" or "". */
SqlRows *message_rows_query(Sql *sql, const GPtrArray *ids, const char *lock, GError **error);
