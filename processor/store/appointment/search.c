#include "processor/store/appointment/search.h"

#include "processor/store/appointment/sealed_facts.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/message/message_rows.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/sending/references.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/store/tenant/tenant_scope.h"

static bool has_phone(const Search *search)
{
    return search->phone != NULL && *search->phone != '\0';
}

static void append_conditions(Store *store, GString *query, const Search *search)
{
    Sql *sql = store->sql;
    sql_append_given(sql, query, " AND tenant_id = ?", as_text(search->tenant_id));
    sql_append_given(sql, query, " AND uuid = ?", as_text(search->uuid));
    sql_append_given(sql, query, " AND keeping = 0 AND attendance IN (?)",
                     as_texts(search->attendances));
    hidden_filter_appointments(sql, query, search->hidden);
    if (has_phone(search)) {
        g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, search->phone);
        sql_append(sql, query, " AND (phone_key IN (?) OR ? AND second_phone_key IN (?))",
                   VALUES(as_texts(keys), as_bool(search->second_phone_too), as_texts(keys)));
    }
    if (search->phones != NULL) {
        g_autoptr(GPtrArray) keys = lookup_keys_of_phones(store, search->phones);
        sql_append(sql, query, " AND phone_key IN (?)", VALUES(as_texts(keys)));
    }
    sql_append_given(sql, query, " AND start_at >= ?", as_time(search->since));
    sql_append_given(sql, query, " AND start_at < ?", as_time(search->until));
    if (search->patient != NULL)
        sql_append(
            sql, query, " AND (identifier_key = ? OR patient_key = ?)",
            VALUES(as_int(lookup_key_of_identifier(store, search->tenant_id, search->patient)),
                   as_int(lookup_key_of_patient(store, search->tenant_id, search->patient))));
}

/* Left to itself, the server reads a tenant's whole history to save a sort. */
static const char *indexes_for_search(const Search *search)
{
    if (search->uuid != NULL)
        return "by_uuid";
    if (search->patient != NULL)
        return "by_patient, by_identifier";
    if (search->phones != NULL || has_phone(search))
        return "by_phone_and_patient, by_second_phone";
    return search->attendances != NULL ? "by_attendance" : "by_start";
}

static void append_search(Store *store, GString *query, const char *columns, const Search *search)
{
    g_string_append_printf(query, "SELECT %s FROM appointment FORCE INDEX (%s) WHERE 1", columns,
                           indexes_for_search(search));
    append_conditions(store, query, search);
}

/* The keys of the patients that the search finds, and of the records merged into theirs. */
static GPtrArray *find_patient_keys(Store *store, const Search *search, GError **error)
{
    g_autoptr(GString) query =
        g_string_new("SELECT patient_key, tenant_id, id, sealed_facts FROM (");
    append_search(store, query, "DISTINCT patient_key AS wanted", search);
    g_string_append(query, ") found STRAIGHT_JOIN appointment FORCE INDEX (by_patient)"
                           " ON patient_key = wanted WHERE 1");
    hidden_filter_appointments(store->sql, query, search->hidden);
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    while (rows != NULL && sql_next(rows)) {
        lookup_keys_add(keys, sql_take_int(rows));
        const char *tenant_id = sql_take_text(rows);
        const char *id = sql_take_text(rows);
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(GPtrArray) merged = sealed_facts_merged_uuids(store, id, sealed);
        lookup_keys_add_merged(keys, store, tenant_id, merged);
    }
    return rows != NULL && sql_rows_complete(rows, error) ? g_steal_pointer(&keys) : NULL;
}

GPtrArray *search_appointment_ids(Store *store, const Search *search, GError **error)
{
    g_autoptr(GPtrArray) keys =
        search->whole_patient ? find_patient_keys(store, search, error) : g_ptr_array_new();
    if (keys == NULL)
        return NULL;
    g_autoptr(GString) query = g_string_new(NULL);
    append_search(store, query, "id, start_at", search);
    if (keys->len > 0) {
        sql_append(store->sql, query,
                   " UNION SELECT id, start_at FROM appointment FORCE INDEX (by_patient)"
                   " WHERE patient_key IN (?)",
                   VALUES(as_texts(keys)));
        hidden_filter_appointments(store->sql, query, search->hidden);
    }
    g_string_append(query, search->latest_first ? " ORDER BY start_at DESC, id"
                                                : " ORDER BY start_at, id");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(search->limit));
    return sql_query_texts(store->sql, query->str, NULL, error);
}

GPtrArray *search_ids_of_day(Store *store, const Tenant *tenant, Instant day, const Hidden *hidden,
                             GError **error)
{
    const Search search = {.tenant_id = tenant->id,
                           .since = zone_from_wall(tenant->zone, day),
                           .until = zone_from_wall(tenant->zone, day + DAY),
                           .hidden = hidden};
    return search_appointment_ids(store, &search, error);
}

GPtrArray *search_ids_by_name(Store *store, const Search *search, const char *words, GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(store->sql, query,
               "SELECT id, sealed_facts FROM appointment FORCE INDEX (by_tenant) WHERE keeping = ?",
               VALUES(as_int(RETAIN_ALL)));
    append_conditions(store, query, search);
    g_string_append(query, " ORDER BY start_at, id");
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    while (rows != NULL && sql_next(rows)) {
        const char *id = sql_take_text(rows);
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autofree char *name = sealed_facts_patient_name(store, id, sealed);
        if (name != NULL && g_str_match_string(words, name, TRUE))
            g_ptr_array_add(ids, g_strdup(id));
    }
    return rows != NULL && sql_rows_complete(rows, error) ? g_steal_pointer(&ids) : NULL;
}

GPtrArray *search_ids_by_uuid_prefix(Store *store, const char *tenant_id, const char *prefix,
                                     GError **error)
{
    g_autofree char *pattern = g_strconcat(prefix, "%", NULL);
    return sql_query_texts(
        store->sql,
        "SELECT id FROM appointment FORCE INDEX (by_uuid) WHERE uuid LIKE ? AND tenant_id = ?",
        VALUES(as_text(pattern), as_text(tenant_id)), error);
}

GPtrArray *search_ids_misled(Store *store, const Search *search, GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(store->sql, query,
               "SELECT id FROM appointment FORCE INDEX (misled) WHERE misled_until > ?",
               VALUES(as_time(instant_now())));
    append_conditions(store, query, search);
    sql_append(store->sql, query, " ORDER BY misled_until, id LIMIT ?",
               VALUES(as_int(search->limit)));
    return sql_query_texts(store->sql, query->str, NULL, error);
}

GPtrArray *search_tenants_of_phone(Store *store, const char *phone, const char *sender,
                                   GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT tenant_id, max(has_written) FROM (SELECT "
                  "tenant_id, 0 AS has_written FROM appointment"
                  " WHERE phone_key IN (?) UNION SELECT tenant_id, 0 FROM "
                  "appointment WHERE second_phone_key IN (?)"
                  " UNION SELECT tenant_id, 1 FROM "
                  "attempt WHERE phone_key IN (?) AND sender = ?)"
                  " knowing GROUP BY tenant_id",
                  VALUES(as_texts(keys), as_texts(keys), as_texts(keys), as_text(sender)), error);
    if (rows == NULL)
        return NULL;
    GPtrArray *tenants = g_ptr_array_new();
    while (sql_next(rows)) {
        const Tenant *tenant = catalogue_tenant(store, sql_take_text(rows), NULL);
        if (tenant != NULL && (sql_take_bool(rows) || tenant_uses_sender(tenant, sender)))
            g_ptr_array_add(tenants, (Tenant *)tenant);
    }
    return tenants;
}

bool search_appointments(Store *store, const char *tenant_id, int64_t limit,
                         AppointmentVisitor *visit, void *context, GError **error)
{
    g_autoptr(GString) query =
        g_string_new("SELECT tenant_id, uuid, precedence, start_at, status,"
                     " heard_at, programme_key, keeping, attendance FROM appointment");
    g_string_append(query, limit > 0 ? " FORCE INDEX (by_start)" : "");
    sql_append_given(store->sql, query, " WHERE tenant_id = ?", as_text(tenant_id));
    g_string_append(query,
                    tenant_id != NULL ? " ORDER BY start_at" : " ORDER BY tenant_id, start_at");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        AppointmentRow row = {.tenant_id = sql_take_text(rows)};
        row.uuid = sql_take_text(rows);
        row.precedence = sql_take_int(rows);
        row.start = sql_take_int(rows);
        row.status = sql_take_text(rows);
        row.heard_at = sql_take_int(rows);
        row.programme_key = sql_take_int(rows);
        row.erased = sql_take_int(rows) != RETAIN_ALL;
        row.attendance = attendance_from_name(sql_take_text(rows));
        visit(&row, context);
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

/* The parts of the unreached. The first needs nothing but the index, and is most of them. */
static const char WENT_WRONG[] = " AND m.state IN ('failed', 'unknown')";
/* One for a visit that was over before the centre heard of it never had a chance to go. */
static const char RAN_OUT_OF_TIME[] =
    " AND m.state = 'skipped' AND m.reason IN (?)"
    " AND m.expires_at > (SELECT received_at FROM appointment WHERE id = m.appointment_id)";

static bool has_period(const MessageFilter *filter)
{
    return filter->since != NEVER || filter->until != NEVER;
}

static const char *index_for_messages(const MessageFilter *filter)
{
    if (filter->ids != NULL)
        return "PRIMARY";
    if (filter->dead_letters)
        return "dead_letters";
    if (has_period(filter))
        return "by_due";
    if (filter->states != NULL || filter->unreached_since != NEVER)
        return filter->tenant_id != NULL ? "by_tenant" : "by_wake";
    return filter->tenant_id != NULL ? "by_due" : "PRIMARY";
}

/* All of it but the provider, the outcomes of the unreached, the order and the limit. */
static void append_message_filter(Store *store, GString *query, const MessageFilter *filter)
{
    Sql *sql = store->sql;
    g_autoptr(GPtrArray) tenant_ids = filter->tenant_id != NULL || has_period(filter)
                                          ? tenant_scope(store, filter->tenant_id)
                                          : NULL;
    sql_append_given(sql, query, " AND m.tenant_id IN (?)", as_texts(tenant_ids));
    sql_append_given(sql, query, " AND m.state IN (?)", as_texts(filter->states));
    sql_append_given(sql, query, " AND m.id IN (?)", as_texts(filter->ids));
    sql_append_given(sql, query, " AND m.due_at >= ?", as_time(filter->since));
    sql_append_given(sql, query, " AND m.due_at < ?", as_time(filter->until));
    if (filter->dead_letters)
        sql_append(sql, query, " AND m.dead_letter IN (?, ?)",
                   VALUES(as_int(DEAD_LETTER_TO_PUBLISH), as_int(DEAD_LETTER_PUBLISHED)));
    if (filter->unreached_since != NEVER)
        sql_append(sql, query,
                   " AND m.wake_at IS NULL AND m.expires_at >= ?"
                   " AND COALESCE(m.attempted_at, m.expires_at) >= ?",
                   VALUES(as_time(filter->unreached_since), as_time(filter->unreached_since)));
    hidden_filter_messages(sql, query, filter->hidden);
}

static void append_order(Sql *sql, GString *query, const MessageFilter *filter)
{
    g_string_append(query,
                    filter->newest_first ? " ORDER BY due_at DESC, id" : " ORDER BY due_at, id");
    sql_append_given(sql, query, " LIMIT ?", as_int_or_null(filter->limit));
}

static void append_part(Store *store, GString *query, const MessageFilter *filter)
{
    g_string_append_printf(query, "SELECT id, due_at FROM message m FORCE INDEX (%s) WHERE 1",
                           index_for_messages(filter));
    sql_append_given(store->sql, query, " AND m.provider = ?", as_text(filter->provider));
    append_message_filter(store, query, filter);
}

/* Only ids and times, so that the rows of those beyond the limit need not be read. */
static void append_matches(Store *store, GString *query, const MessageFilter *filter)
{
    append_part(store, query, filter);
    if (filter->unreached_since == NEVER)
        return;
    g_string_append_printf(query, "%s UNION ALL ", WENT_WRONG);
    g_autoptr(GPtrArray) reasons = reason_names(CLASS_UNREACHED);
    append_part(store, query, filter);
    sql_append(store->sql, query, RAN_OUT_OF_TIME, VALUES(as_texts(reasons)));
}

bool search_count_messages(Store *store, const MessageFilter *filter, int64_t *count,
                           GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT count(*) FROM (");
    append_matches(store, query, filter);
    g_string_append(query, ") matches");
    return sql_query_int(store->sql, query->str, NULL, count, error);
}

bool search_messages(Store *store, const MessageFilter *filter, MessageVisitor *visit,
                     void *context, GError **error)
{
    Sql *sql = store->sql;
    g_autoptr(GString) query =
        records_select(MESSAGE_COLUMNS, "m.", ", a.id, a.tenant_id, a.uuid FROM (");
    append_matches(store, query, filter);
    append_order(sql, query, filter);
    g_string_append_printf(query,
                           ") p STRAIGHT_JOIN message m ON m.id = p.id STRAIGHT_JOIN appointment a"
                           " ON a.id = m.appointment_id ORDER BY p.due_at%s, p.id",
                           filter->newest_first ? " DESC" : "");
    g_autoptr(SqlRows) rows = sql_stream(sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        Message message = {0};
        record_take(MESSAGE_COLUMNS, &message, rows);
        SendJob job = {message.id, .appointment_id = id_from_text(sql_take_text(rows))};
        g_strlcpy(job.tenant_id, sql_take_text(rows), sizeof job.tenant_id);
        visit(&job, sql_take_text(rows), &message, context);
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

static void collect_job(const SendJob *job, const char *uuid G_GNUC_UNUSED,
                        const Message *message G_GNUC_UNUSED, void *jobs)
{
    g_array_append_vals(jobs, job, 1);
}

GArray *search_jobs(Store *store, const MessageFilter *filter, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(SendJob));
    return search_messages(store, filter, collect_job, jobs, error) ? g_steal_pointer(&jobs) : NULL;
}

static void give_message(const SendJob *job, const char *uuid, const Message *message, void *sink)
{
    SINK_ROW(
        *(RowSink *)sink, {"id", as_text(message->id.text)}, {"tenantId", as_text(job->tenant_id)},
        {"appointmentUuid", as_text(uuid)}, {"kind", as_text(kind_name(message->kind))},
        {"state", as_text(state_name(message->state))},
        {"reason", as_text(reason_name(message->reason))},
        {"waitingFor", as_text(reason_name(message->waiting_for))},
        {"dueAt", as_time(message->due_at)}, {"expiresAt", as_time(message->expires_at)},
        {"attempts", as_int(message->attempts)}, {"attemptedAt", as_time(message->attempted_at)},
        {"provider", as_text(message->provider)},
        {"deadLetter", as_bool(message->dead_letter != DEAD_LETTER_NONE)});
}

bool search_list_messages(Store *store, const MessageFilter *filter, RowSink sink, GError **error)
{
    return search_messages(store, filter, give_message, &sink, error);
}

static void give_charge(SqlRows *rows, RowSink sink)
{
    const char *id = sql_take_text(rows);
    const char *tenant_id = sql_take_text(rows);
    const char *uuid = sql_take_text(rows);
    const char *kind = sql_take_text(rows);
    const char *state = sql_take_text(rows);
    const char *reason = sql_take_text(rows);
    Instant due_at = sql_take_int(rows);
    Instant attempted_at = sql_take_int(rows);
    const char *provider = sql_take_text(rows);
    const char *reference = reference_as_shown(sql_take_text(rows));
    int64_t segments = sql_take_int(rows);
    const char *currency = sql_take_text(rows);
    g_autofree char *cost = amount_format(sql_take_int(rows), currency);
    SINK_ROW(sink, {"id", as_text(id)}, {"tenantId", as_text(tenant_id)},
             {"appointmentUuid", as_text(uuid)}, {"kind", as_text(kind)}, {"state", as_text(state)},
             {"reason", as_text(reason)}, {"dueAt", as_time(due_at)},
             {"attemptedAt", as_time(attempted_at)}, {"provider", as_text(provider)},
             {"providerMessageId", as_text(reference)}, {"segments", as_int(segments)},
             {"cost", as_text(cost)}, {"currency", as_text(currency)});
}

bool search_list_charges(Store *store, const MessageFilter *filter, RowSink sink, GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(
        query,
        "SELECT m.id, m.tenant_id, a.uuid, m.kind, m.state, m.reason, m.due_at,"
        " COALESCE(t.started_at, m.attempted_at), COALESCE(t.provider, m.provider), t.reference,"
        " t.segments, t.currency, t.cost_millionths"
        " FROM message m FORCE INDEX (%s) STRAIGHT_JOIN appointment a ON a.id = m.appointment_id"
        " LEFT JOIN attempt t ON t.message_id = m.id AND " ATTEMPT_IS_CHARGED " WHERE 1",
        index_for_messages(filter));
    sql_append_given(store->sql, query, " AND COALESCE(t.provider, m.provider) = ?",
                     as_text(filter->provider));
    append_message_filter(store, query, filter);
    append_order(store->sql, query, filter);
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows))
        give_charge(rows, sink);
    return rows != NULL && sql_rows_complete(rows, error);
}

GPtrArray *search_ids_after(Store *store, const char *tenant_id, const Id *after, int64_t limit,
                            GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT id FROM appointment FORCE INDEX (by_tenant) WHERE tenant_id = ? AND keeping = ?"
        " AND id > ? ORDER BY id LIMIT ?",
        VALUES(as_text(tenant_id), as_int(RETAIN_ALL), as_text(after->text), as_int(limit)), error);
}
