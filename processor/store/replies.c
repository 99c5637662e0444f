#include "processor/store/replies.h"

#include "common/base/text.h"
#include "processor/store/lookup_key.h"

#define LONGEST_TEXT 1600

bool replies_has(Store *store, const Id *id, bool *known, GError **error)
{
    int64_t count = 0;
    bool asked = sql_query_int(store->sql, "SELECT count(*) FROM reply WHERE id = ?",
                               VALUES(as_text(id->text)), &count, error);
    *known = count > 0;
    return asked;
}

bool replies_add(Store *store, const Reply *reply, GError **error)
{
    g_autofree char *from = text_shortened(reply->phone, sizeof((Phone){0}.text));
    g_autofree char *text = text_shortened(reply->text, LONGEST_TEXT);
    g_autoptr(GBytes) sealed =
        vault_seal_fields(&store->vault, "reply", reply->id.text,
                          FIELDS({"from", as_text(from)}, {"text", as_text(text)}));
    Value outcome = as_text(reply_outcome_name(reply->outcome));
    Instant now = instant_now();
    STORE_LOG(store, "info", "reply", {"id", as_text(reply->id.text)},
              {"tenant", as_text(reply->tenant_id)}, {"outcome", outcome});
    /* A plain INSERT, so that of two copies arriving at once, one begins again and sees the other.
     */
    return sql_run(
        store->sql,
        "INSERT INTO reply (id, provider, tenant_id, appointment_id, phone_key, received_at,"
        " sealed_content, outcome, needs_staff, helped, start_at, addressee, follow_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        VALUES(as_text(reply->id.text), as_text(reply->provider), as_text(reply->tenant_id),
               as_text(text_or_null(reply->appointment_id.text)),
               as_int_or_null(lookup_key_of_phone(store, reply->phone)), as_time(now),
               as_bytes(sealed), outcome, as_bool(reply_needs_staff(reply->outcome)),
               as_bool(reply->helped), as_time(reply->start), as_int(reply->addressee),
               as_time(reply->outcome == REPLY_CANCELLING ? now : NEVER)),
        error);
}

static void give_row(const Store *store, SqlRows *rows, RowSink sink)
{
    const char *id = sql_take_text(rows);
    const char *tenant_id = sql_take_text(rows);
    Instant received_at = sql_take_int(rows);
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    g_autoptr(Json) content = vault_open_json(&store->vault, "reply", id, sealed, NULL);
    ReplyOutcome outcome = reply_outcome_from_name(sql_take_text(rows));
    const char *detail = sql_take_text(rows);
    const char *uuid = sql_take_text(rows);
    SINK_ROW(sink, {"id", as_text(id)}, {"tenantId", as_text(tenant_id)},
             {"receivedAt", as_time(received_at)},
             {"from", as_text(json_string(json_member(content, "from")))},
             {"text", as_text(json_string(json_member(content, "text")))},
             {"outcome", as_text(reply_outcome_name(outcome))},
             {"meaning", as_text(reply_outcome_in_words(outcome))}, {"detail", as_text(detail)},
             {"appointmentUuid", as_text(uuid)}, {"needsStaff", as_bool(sql_take_bool(rows))});
}

bool replies_list(Store *store, ReplyFilter filter, RowSink sink, GError **error)
{
    const Appointment *appointment = filter.appointment;
    g_autoptr(GString) query = g_string_new(
        "SELECT r.id, r.tenant_id, r.received_at, r.sealed_content, r.outcome, r.detail, a.uuid,"
        " r.needs_staff FROM reply r LEFT JOIN appointment a ON a.id = r.appointment_id WHERE ");
    g_string_append(query, filter.all ? "1" : "r.needs_staff = 1");
    sql_append_given(store->sql, query, " AND r.tenant_id = ?", as_text(filter.tenant_id));
    hidden_filter_replies(store->sql, query, filter.hidden);
    if (appointment != NULL) {
        g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, appointment->contact.phone.text);
        sql_append(store->sql, query,
                   " AND (r.appointment_id = ? OR r.appointment_id IS NULL AND r.phone_key IN (?))",
                   VALUES(as_text(appointment->id.text), as_texts(keys)));
    }
    g_string_append(query, " ORDER BY r.received_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(filter.limit));

    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows))
        give_row(store, rows, sink);
    return rows != NULL && sql_rows_complete(rows, error);
}

GPtrArray *replies_confirmed(Store *store, const GPtrArray *appointment_ids, GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT r.appointment_id FROM reply r JOIN appointment a ON a.id = r.appointment_id"
        " WHERE r.appointment_id IN (?) AND r.outcome = 'confirmed' AND r.start_at = a.start_at"
        " AND r.addressee = a.addressee AND NOT a.cancel_start <=> a.start_at",
        VALUES(as_texts(appointment_ids)), error);
}

bool replies_helped_since(Store *store, const char *phone, Instant since, bool *helped,
                          GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    int64_t count = 0;
    bool asked = sql_query_int(
        store->sql,
        "SELECT count(*) FROM reply WHERE phone_key IN (?) AND helped AND received_at > ?",
        VALUES(as_texts(keys), as_int(since)), &count, error);
    *helped = count > 0;
    return asked;
}

bool replies_find(Store *store, const char *id, ReplyFilter filter, Reply *reply, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT tenant_id, appointment_id FROM reply r");
    sql_append(store->sql, query, " WHERE id = ?", VALUES(as_text(id)));
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(filter.tenant_id));
    hidden_filter_replies(store->sql, query, filter.hidden);
    g_autoptr(SqlRows) row = sql_query(store->sql, query->str, NULL, error);
    if (row == NULL)
        return false;
    if (!sql_next(row))
        return fail(error, ERROR_MISSING, "there is no such reply; list them again");
    reply->tenant_id = g_intern_string(sql_take_text(row));
    reply->appointment_id = id_from_text(sql_take_text(row));
    return true;
}

bool replies_mark_closed(Store *store, const char *id, GError **error)
{
    return sql_run(store->sql, "UPDATE reply SET needs_staff = 0 WHERE id = ?", VALUES(as_text(id)),
                   error);
}
