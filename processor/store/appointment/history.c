#include "processor/store/appointment/history.h"

bool history_events(Store *store, const Appointment *appointment,
                    void (*visit)(const PastEvent *event, void *context), void *context,
                    GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT received_at, precedence, start_at, status, applied, repeats FROM event"
                  " WHERE appointment_id = ? ORDER BY received_at, precedence",
                  VALUES(as_text(appointment->id.text)), error);
    while (rows != NULL && sql_next(rows)) {
        PastEvent event = {.received_at = sql_take_int(rows)};
        event.type = event_type_of_precedence(sql_take_int(rows));
        event.start = sql_take_int(rows);
        event.status = sql_take_text(rows);
        event.applied = sql_take_bool(rows);
        event.repeats = sql_take_int(rows);
        visit(&event, context);
    }
    return rows != NULL;
}

bool history_attempts(Store *store, const Message *message,
                      void (*visit)(const PastAttempt *attempt, void *context), void *context,
                      GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT number, provider, started_at, outcome, detail, sealed_content"
                  " FROM attempt WHERE message_id = ? ORDER BY number",
                  VALUES(as_text(message->id.text)), error);
    while (rows != NULL && sql_next(rows)) {
        PastAttempt attempt = {.number = sql_take_int(rows)};
        attempt.provider = sql_take_text(rows);
        attempt.started_at = sql_take_int(rows);
        attempt.outcome = sql_take_text(rows);
        attempt.detail = sql_take_text(rows);
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(Json) content =
            vault_open_json(&store->vault, "content", message->id.text, sealed, NULL);
        attempt.to = json_string(json_member(content, "to"));
        attempt.text = json_string(json_member(content, "text"));
        visit(&attempt, context);
    }
    return rows != NULL;
}

bool history_receipts(Store *store, const Message *message,
                      void (*visit)(const PastReceipt *receipt, void *context), void *context,
                      GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT received_at, status, detail FROM receipt WHERE message_id = ? ORDER BY received_at",
        VALUES(as_text(message->id.text)), error);
    while (rows != NULL && sql_next(rows)) {
        PastReceipt receipt = {.received_at = sql_take_int(rows)};
        receipt.status = (ReceiptStatus)sql_take_int(rows);
        receipt.detail = sql_take_text(rows);
        visit(&receipt, context);
    }
    return rows != NULL;
}

GHashTable *history_known_events(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (appointments->len == 0)
        return g_steal_pointer(&known);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++)
        g_ptr_array_add(ids, ((Appointment *)appointments->pdata[i])->id.text);
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT CONCAT(appointment_id, ' ', event_key) FROM event WHERE appointment_id IN (?)",
        VALUES(as_texts(ids)), error);
    while (rows != NULL && sql_next(rows))
        g_hash_table_add(known, g_strdup(sql_take_text(rows)));
    return rows != NULL ? g_steal_pointer(&known) : NULL;
}

SqlBatch *history_rows_new(Store *store)
{
    return sql_insert_new(
        store->sql, "event",
        "appointment_id, event_key, received_at, precedence, start_at, status, applied",
        "ON DUPLICATE KEY UPDATE repeats = repeats + 1");
}

void history_rows_add(SqlBatch *rows, const Id *appointment_id, int64_t key, int64_t version,
                      const PastEvent *event)
{
    sql_batch_add(rows,
                  VALUES(as_text(appointment_id->text), as_int(key), as_time(event->received_at),
                         as_int(event_precedence(event->type, version)), as_time(event->start),
                         as_text(event->status), as_bool(event->applied)));
}
