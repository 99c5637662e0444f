#include "processor/store/replies/replies.h"

#include "common/base/text.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/records.h"
#include "processor/store/replies/reply_writers.h"

#define LONGEST_TEXT 1600

bool replies_has(Store *store, const Id *id, bool *known, GError **error)
{
    return records_exist(store->sql, "FROM reply WHERE id = ?", VALUES(as_text(id->text)), known,
                         error);
}

bool replies_add(Store *store, const Reply *reply, const GPtrArray *writers, GError **error)
{
    g_autofree char *from = text_shortened(reply->phone, sizeof((Phone){0}.text));
    g_autofree char *text = text_shortened(reply->text, LONGEST_TEXT);
    g_autoptr(GBytes) sealed =
        vault_seal_fields(&store->vault, "reply", reply->id.text,
                          FIELDS({"from", as_text(from)}, {"text", as_text(text)}));
    Value outcome = as_text(reply_outcome_name(reply->outcome));
    Instant now = instant_now();
    Reply received = *reply;
    received.received_at = now;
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
                      as_time(reply_asks_to_cancel(reply->outcome) ? now : NEVER)),
               error) &&
           reply_writers_add(store, &received, writers, error);
}

bool replies_add_notice(Store *store, ReplyOutcome outcome, const char *phone,
                        const Writer *patient, GError **error)
{
    const Reply notice = {.id = id_random(),
                          .provider = "",
                          .phone = phone,
                          .tenant_id = patient->tenant_id,
                          .appointment_id = patient->visit_id,
                          .addressee = patient->addressee,
                          .outcome = outcome};
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, (Writer *)patient);
    return replies_add(store, &notice, one, error);
}

static void reply_free(void *data)
{
    Reply *reply = data;
    g_free((char *)reply->phone);
    g_free((char *)reply->text);
    g_free((char *)reply->detail);
    g_free((char *)reply->appointment_uuid);
    g_free((char *)reply->closed_by);
    g_free(reply);
}

static Reply *take_reply_row(const Store *store, SqlRows *rows)
{
    Reply *reply = g_new0(Reply, 1);
    reply->id = id_from_text(sql_take_text(rows));
    reply->provider = g_intern_string(sql_take_text(rows));
    reply->tenant_id = g_intern_string(sql_take_text(rows));
    reply->appointment_id = id_from_text(sql_take_text(rows));
    reply->addressee = sql_take_int(rows);
    reply->received_at = sql_take_int(rows);
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    g_autoptr(Json) content = vault_open_json(&store->vault, "reply", reply->id.text, sealed, NULL);
    reply->phone = g_strdup(json_string(json_member(content, "from")));
    reply->text = g_strdup(json_string(json_member(content, "text")));
    reply->outcome = reply_outcome_from_name(sql_take_text(rows));
    reply->detail = g_strdup(sql_take_text(rows));
    reply->appointment_uuid = g_strdup(sql_take_text(rows));
    reply->needs_staff = sql_take_bool(rows);
    reply->closed_by = g_strdup(sql_take_text(rows));
    return reply;
}

static void append_filter(Store *store, GString *query, ReplyFilter filter)
{
    const Appointment *appointment = filter.appointment;
    g_string_append(query, filter.all ? "1" : "r.needs_staff = 1");
    sql_append_given(store->sql, query, " AND r.id = ?", as_text(filter.id));
    sql_append_given(store->sql, query, " AND r.tenant_id = ?", as_text(filter.tenant_id));
    sql_append_given(store->sql, query,
                     " AND r.id IN (SELECT reply_id FROM reply_writer WHERE person_key IN (?))",
                     as_texts(filter.person_keys));
    if (appointment != NULL) {
        g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, appointment->contact.phone.text);
        sql_append(store->sql, query,
                   " AND (r.appointment_id = ? OR r.appointment_id IS NULL AND r.phone_key IN (?))"
                   " AND r.outcome NOT IN ('stopped_by_desk', 'wrong_by_desk')",
                   VALUES(as_text(appointment->id.text), as_texts(keys)));
    }
    if (filter.phones != NULL) {
        g_autoptr(GPtrArray) keys = lookup_keys_of_phones(store, filter.phones);
        sql_append(store->sql, query, " AND r.phone_key IN (?)", VALUES(as_texts(keys)));
    }
}

/*
 * Every service that a reply is filed under must be open. For a STOP or a START one is enough, as
 * for the opt-out itself. An erased reply no longer says whose it was. A stranger's shows only if
 * it answers a page, and so is from one of the staff.
 */
static bool append_shown(Store *store, GString *query, const Hidden *hidden, GError **error)
{
    if (hidden == NULL)
        return true;
    g_autoptr(GPtrArray) open = hidden_open_services(store, hidden, error);
    if (open != NULL)
        sql_append(
            store->sql, query,
            " AND r.erased = 0 AND (SELECT IF(r.outcome IN ('opted_out', 'opted_in', "
            "'still_opted_out'),"
            " max(service_key IN (?)), min(service_key IN (?) OR service_key = ?"
            " AND r.outcome IN ('acknowledged', 'unmatched_ack'))) FROM reply_writer w"
            " FORCE INDEX (PRIMARY) WHERE w.reply_id = r.id AND w.tenant_id = ?)",
            VALUES(as_texts(open), as_texts(open), as_int(SERVICE_OF_STRANGER), hidden->tenant_id));
    return open != NULL;
}

/* With a limit of some size, the server would rather read every reply and sort them. */
static const char *indexes_for(ReplyFilter filter)
{
    if (filter.id != NULL || filter.person_keys != NULL)
        return "PRIMARY";
    if (filter.appointment != NULL || filter.phones != NULL)
        return "by_appointment, by_phone";
    if (filter.tenant_id != NULL && filter.all && filter.hidden != NULL)
        return "unerased";
    if (filter.tenant_id != NULL)
        return filter.all ? "by_tenant" : "for_staff";
    return filter.all ? "by_time" : "waiting";
}

GPtrArray *replies_read(Store *store, ReplyFilter filter, GError **error)
{
    g_autoptr(GString) query = g_string_new(
        "SELECT r.id, r.provider, r.tenant_id, r.appointment_id, r.addressee, r.received_at,"
        " r.sealed_content, r.outcome, r.detail, a.uuid, r.needs_staff, r.closed_by"
        " FROM reply r");
    g_string_append_printf(
        query, " FORCE INDEX (%s) LEFT JOIN appointment a ON a.id = r.appointment_id WHERE ",
        indexes_for(filter));
    append_filter(store, query, filter);
    if (!append_shown(store, query, filter.hidden, error))
        return NULL;
    g_string_append(query, " ORDER BY r.received_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(filter.limit));

    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    g_autoptr(GPtrArray) replies = g_ptr_array_new_with_free_func(reply_free);
    while (rows != NULL && sql_next(rows))
        g_ptr_array_add(replies, take_reply_row(store, rows));
    return rows != NULL && sql_rows_complete(rows, error) ? g_steal_pointer(&replies) : NULL;
}

bool replies_list(Store *store, ReplyFilter filter, RowSink sink, GError **error)
{
    g_autoptr(GPtrArray) replies = replies_read(store, filter, error);
    for (guint i = 0; replies != NULL && i < replies->len; i++) {
        const Reply *reply = replies->pdata[i];
        SINK_ROW(sink, {"id", as_text(reply->id.text)}, {"tenantId", as_text(reply->tenant_id)},
                 {"receivedAt", as_time(reply->received_at)}, {"from", as_text(reply->phone)},
                 {"text", as_text(reply->text)},
                 {"outcome", as_text(reply_outcome_name(reply->outcome))},
                 {"meaning", as_text(reply_outcome_in_words(reply->outcome))},
                 {"detail", as_text(reply->detail)},
                 {"appointmentUuid", as_text(reply->appointment_uuid)},
                 {"needsStaff", as_bool(reply->needs_staff)});
    }
    return replies != NULL;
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
    return records_exist(store->sql,
                         "FROM reply WHERE phone_key IN (?) AND helped AND received_at > ?",
                         VALUES(as_texts(keys), as_int(since)), helped, error);
}

GPtrArray *replies_find(Store *store, const char *id, ReplyFilter filter, GError **error)
{
    const ReplyFilter one = {
        .tenant_id = filter.tenant_id, .all = true, .id = id, .hidden = filter.hidden};
    g_autoptr(GPtrArray) found = replies_read(store, one, error);
    if (found == NULL || found->len > 0)
        return g_steal_pointer(&found);
    error_set(error, ERROR_MISSING, "there is no such reply; list them again");
    return NULL;
}

bool replies_mark_closed(Store *store, const char *id, const char *by, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE reply SET needs_staff = 0, closed_by = ? WHERE id = ? AND needs_staff",
                   VALUES(as_text(by), as_text(id)), error);
}

bool replies_close_lifted(Store *store, const char *phone, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    return sql_run(store->sql,
                   "UPDATE reply FORCE INDEX (by_phone) SET needs_staff = 0 WHERE phone_key IN (?)"
                   " AND outcome = 'stopped_by_desk' AND tenant_id NOT IN"
                   " (SELECT tenant_id FROM opt_out WHERE phone_key IN (?) AND sender = '')",
                   VALUES(as_texts(keys), as_texts(keys)), error);
}

bool replies_close_wrong_number(Store *store, const Id *visit_id, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE reply FORCE INDEX (by_appointment) SET needs_staff = 0"
                   " WHERE appointment_id = ? AND outcome = 'wrong_by_desk'",
                   VALUES(as_text(visit_id->text)), error);
}

bool replies_mark_reopened(Store *store, const Reply *reply, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE reply SET needs_staff = ?, closed_by = NULL WHERE id = ? AND NOT erased",
                   VALUES(as_bool(reply_needs_staff(reply->outcome)), as_text(reply->id.text)),
                   error);
}
