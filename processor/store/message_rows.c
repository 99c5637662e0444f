#include "processor/store/message_rows.h"

Message message_from_row(SqlRows *rows)
{
    Message message = {.id = id_from_text(sql_take_text(rows))};
    int kind = kind_from_name(sql_take_text(rows));
    message.kind = kind >= 0 ? (MessageKind)kind : KIND_REMINDER;
    message.start = sql_take_int(rows);
    message.wall = sql_take_int(rows);
    message.offset = sql_take_int(rows);
    int state = state_from_name(sql_take_text(rows));
    message.state = state >= 0 ? (MessageState)state : STATE_UNKNOWN;
    message.reason = reason_from_name(sql_take_text(rows));
    message.waiting_for = reason_from_name(sql_take_text(rows));
    message.ready_at = sql_take_int(rows);
    message.due_at = sql_take_int(rows);
    message.not_before = sql_take_int(rows);
    message.wake_at = sql_take_int(rows);
    message.expires_at = sql_take_int(rows);
    message.attempts = sql_take_int(rows);
    message.attempted_at = sql_take_int(rows);
    message.provider = g_intern_string(sql_take_text(rows));
    message.route = g_intern_string(sql_take_text(rows));
    message.tries = sql_take_int(rows);
    message.claim = sql_take_int(rows);
    message.maybe_sent = sql_take_bool(rows);
    message.group = sql_take_int(rows);
    message.dead_letter = (DeadLetter)sql_take_int(rows);
    return message;
}

SqlBatch *message_rows_new(Sql *sql)
{
    return sql_upsert_new(sql, "message", "id, appointment_id, tenant_id, kind",
                          "start_at, wall, offset_from_start, state, reason, waiting_for, ready_at,"
                          " due_at, not_before, wake_at, expires_at, attempts, attempted_at,"
                          " provider, route, tries, claim, maybe_sent, group_key, dead_letter");
}

void message_rows_add(SqlBatch *batch, const Appointment *appointment, const Message *message)
{
    sql_batch_add(
        batch,
        VALUES(as_text(message->id.text), as_text(appointment->id.text),
               as_text(appointment->tenant->id), as_text(kind_name(message->kind)),
               as_time(message->start), as_time(message->wall), as_int(message->offset),
               as_text(state_name(message->state)), as_text(reason_name(message->reason)),
               as_text(reason_name(message->waiting_for)), as_time(message->ready_at),
               as_time(message->due_at), as_time(message->not_before), as_time(message->wake_at),
               as_time(message->expires_at), as_int(message->attempts),
               as_time(message->attempted_at), as_text(message->provider), as_text(message->route),
               as_int(message->tries), as_int(message->claim), as_bool(message->maybe_sent),
               as_int_or_null(message->group), as_int(message->dead_letter)));
}

SqlRows *message_rows_query(Sql *sql, const GPtrArray *ids, const char *lock, GError **error)
{
    g_autofree char *query = g_strconcat("SELECT m.appointment_id, " MESSAGE_COLUMNS
                                         " FROM message m FORCE INDEX (by_appointment)"
                                         " WHERE m.appointment_id IN (?) ",
                                         lock, NULL);
    return sql_query(sql, query, VALUES(as_texts(ids)), error);
}
