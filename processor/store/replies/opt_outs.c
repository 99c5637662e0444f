#include "processor/store/replies/opt_outs.h"

#include "common/base/text.h"
#include "processor/rules/appointment/appointment.h"
#include "processor/store/appointment/sealed_facts.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/records.h"
#include "processor/store/tenant/catalogue.h"

#define STOPPED_AMONG_VISITS(column)                                                               \
    " UNION SELECT o.phone_key FROM appointment a FORCE INDEX (by_tenant) STRAIGHT_JOIN opt_out o" \
    " ON o.phone_key = a." column " WHERE a.tenant_id = ? AND a.keeping = ?"

#define IN_SCOPE                                                                               \
    " WHERE phone_key IN (?) AND tenant_id = COALESCE(?, tenant_id) AND sender = COALESCE(?, " \
    "sender)"
#define FILINGS_OF(row)                                                                    \
    " FROM opt_out_service s WHERE s.phone_key = " row ".phone_key AND s.tenant_id = " row \
    ".tenant_id AND s.sender = " row ".sender"

/* Tenants and senders are few, so their names are interned. */
static const Column SCOPE[] = {
    {"tenant_id", MEMBER(OptOutScope, tenant_id), COLUMN_NAME},
    {"sender", MEMBER(OptOutScope, sender), COLUMN_NAME},
    {0},
};

static const Column ROW[] = {
    {"tenant_id", MEMBER(OptOutRow, scope.tenant_id), COLUMN_NAME},
    {"sender", MEMBER(OptOutRow, scope.sender), COLUMN_NAME},
    {"phone_key", MEMBER(OptOutRow, phone_key), COLUMN_NUMBER},
    {0},
};

bool opt_outs_mark(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        appointment->opted_out = false;
        g_ptr_array_extend_and_steal(keys, lookup_keys_of_contact(store, &appointment->contact));
        while (owners->len < keys->len)
            g_ptr_array_add(owners, appointment);
    }
    if (keys->len == 0)
        return true;

    g_autoptr(SqlRows) rows =
        records_query(store->sql, SCOPE, ", phone_key FROM opt_out WHERE phone_key IN (?)",
                      VALUES(as_texts(keys)), error);
    while (rows != NULL && sql_next(rows)) {
        OptOutScope scope;
        record_take(SCOPE, &scope, rows);
        const char *key = sql_take_text(rows);
        for (guint i = 0; i < keys->len; i++) {
            Appointment *appointment = owners->pdata[i];
            if (text_equal(keys->pdata[i], key) && opt_out_covers(scope, appointment->tenant))
                appointment->opted_out = true;
        }
    }
    return rows != NULL;
}

GArray *opt_outs_lock(Store *store, const char *phone, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    return records_read(store->sql, SCOPE, sizeof(OptOutScope),
                        "FROM opt_out WHERE phone_key IN (?) FOR UPDATE", VALUES(as_texts(keys)),
                        error);
}

GArray *opt_outs_of_keys(Store *store, const GPtrArray *phone_keys, GError **error)
{
    return records_read(store->sql, ROW, sizeof(OptOutRow), "FROM opt_out WHERE phone_key IN (?)",
                        VALUES(as_texts(phone_keys)), error);
}

bool opt_outs_has_stop(Store *store, int64_t phone_key, const char *sender, bool *has_stop,
                       GError **error)
{
    return records_exist(store->sql, "FROM opt_out WHERE phone_key = ? AND sender = ?",
                         VALUES(as_int(phone_key), as_text(sender)), has_stop, error);
}

bool opt_outs_insert(Store *store, const char *phone, OptOutScope scope, int64_t alias_key,
                     GError **error)
{
    g_autoptr(GBytes) plain = text_to_bytes(g_strdup(phone));
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "phone", "opt_out", plain);
    return sql_run(store->sql,
                   "INSERT INTO opt_out (phone_key, tenant_id, sender, created_at,"
                   " sealed_phone, alias_key) VALUES (?, ?, ?, ?, ?, ?)"
                   " ON DUPLICATE KEY UPDATE alias_key = COALESCE(VALUES(alias_key), alias_key)",
                   VALUES(as_int(lookup_key_of_phone(store, phone)), as_text(scope.tenant_id),
                          as_text(scope.sender), as_time(instant_now()), as_bytes(sealed),
                          as_int_or_null(alias_key)),
                   error);
}

/* NULL if it is damaged. */
static char *take_phone(const Store *store, SqlRows *rows)
{
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    g_autoptr(GBytes) plain = vault_open(&store->vault, "phone", "opt_out", sealed, NULL);
    return plain != NULL ? text_from_bytes(plain) : NULL;
}

GPtrArray *opt_outs_stopped_with(Store *store, const char *phone, OptOutScope scope, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    Value tenant = as_text(scope.tenant_id);
    Value sender = as_text(scope.sender);
    g_autoptr(GPtrArray) aliases = sql_query_texts(
        store->sql, "SELECT DISTINCT alias_key FROM opt_out" IN_SCOPE " AND alias_key <> 0",
        VALUES(as_texts(keys), tenant, sender), error);
    if (aliases == NULL)
        return NULL;
    g_ptr_array_extend_and_steal(aliases, lookup_keys_of_phone(store, phone));
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT max(sealed_phone) FROM opt_out WHERE (phone_key IN (?) OR alias_key IN (?))"
        " AND phone_key NOT IN (?) AND tenant_id = COALESCE(?, tenant_id)"
        " AND sender = COALESCE(?, sender) GROUP BY phone_key",
        VALUES(as_texts(aliases), as_texts(aliases), as_texts(keys), tenant, sender), error);
    if (rows == NULL)
        return NULL;
    GPtrArray *phones = g_ptr_array_new_with_free_func(g_free);
    while (sql_next(rows)) {
        char *other = take_phone(store, rows);
        if (other != NULL)
            g_ptr_array_add(phones, other);
    }
    return phones;
}

bool opt_outs_delete(Store *store, const char *phone, OptOutScope scope,
                     const GPtrArray *service_keys, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    const Value *in_scope = VALUES(as_texts(keys), as_text(scope.tenant_id), as_text(scope.sender));
    g_autoptr(GString) unfile = g_string_new(NULL);
    sql_append(store->sql, unfile, "DELETE FROM opt_out_service" IN_SCOPE, in_scope);
    if (service_keys != NULL && service_keys->len > 0)
        sql_append(store->sql, unfile, " AND service_key IN (?)", VALUES(as_texts(service_keys)));
    return sql_run(store->sql, unfile->str, NULL, error) &&
           sql_run(store->sql,
                   "DELETE FROM opt_out" IN_SCOPE
                   " AND NOT EXISTS (SELECT 1" FILINGS_OF("opt_out") ")",
                   in_scope, error) &&
           sql_run(store->sql,
                   "DELETE FROM opt_out_person WHERE phone_key IN (?) AND tenant_id NOT IN"
                   " (SELECT tenant_id FROM opt_out WHERE phone_key IN (?))",
                   VALUES(as_texts(keys), as_texts(keys)), error);
}

/* A STOP's rows still tell this once the appointments are erased. */
bool opt_outs_whose_patient(Store *store, const Tenant *tenant, const char *phone, PatientOf *whose,
                            GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT tenant_id FROM appointment WHERE phone_key IN (?) UNION SELECT tenant_id"
                  " FROM appointment WHERE second_phone_key IN (?) UNION SELECT tenant_id"
                  " FROM opt_out WHERE phone_key IN (?) AND tenant_id <> '' AND sender <> ''",
                  VALUES(as_texts(keys), as_texts(keys), as_texts(keys)), error);
    *whose = PATIENT_OF_NONE;
    while (rows != NULL && *whose != PATIENT_OF_OWN && sql_next(rows))
        *whose = text_equal(sql_take_text(rows), tenant->id) ? PATIENT_OF_OWN : PATIENT_OF_ANOTHER;
    return rows != NULL;
}

/* The latest of the tenant's visits that has the number in that column. */
static void append_visit_by(Sql *sql, GString *query, const char *column, const char *tenant_id,
                            const Hidden *hidden)
{
    g_string_append_printf(
        query, "(SELECT a.id FROM appointment a" BY_EITHER_PHONE "WHERE a.%s = o.phone_key",
        column);
    sql_append(sql, query, " AND a.tenant_id = ?", VALUES(as_text(tenant_id)));
    hidden_filter_appointments(sql, query, hidden);
    g_string_append(query, " ORDER BY a.start_at DESC LIMIT 1)");
}

/* A row for every tenant is left out where one for a single tenant says the same. */
static void append_listed(Sql *sql, GString *query, const char *tenant_id)
{
    Value tenant = as_text(tenant_id);
    sql_append(
        sql, query,
        " WHERE (o.tenant_id <> '' OR o.sender = '' OR NOT EXISTS (SELECT 1 FROM opt_out same"
        " WHERE same.phone_key = o.phone_key AND same.sender = o.sender"
        " AND same.tenant_id <> '' AND same.tenant_id = COALESCE(?, same.tenant_id)))",
        VALUES(tenant));
    if (tenant_id != NULL)
        sql_append(sql, query, " AND (o.tenant_id = ? OR o.tenant_id = '' AND v.id IS NOT NULL)",
                   VALUES(tenant));
}

/* A tenant's are found from its own rows, since the centre's may be a whole country's. */
static void append_source(Sql *sql, GString *query, const char *tenant_id)
{
    Value tenant = as_text(tenant_id);
    Value has_details = as_int(RETAIN_ALL);
    if (tenant_id == NULL) {
        g_string_append(query, "opt_out o FORCE INDEX (by_time)");
        return;
    }
    sql_append(sql, query, "(SELECT phone_key FROM opt_out WHERE tenant_id = ?", VALUES(tenant));
    sql_append(sql, query, STOPPED_AMONG_VISITS("phone_key"), VALUES(tenant, has_details));
    sql_append(sql, query, STOPPED_AMONG_VISITS("second_phone_key"), VALUES(tenant, has_details));
    g_string_append(query, ") own STRAIGHT_JOIN opt_out o ON o.phone_key = own.phone_key");
}

/* `known` remembers the answers, each of which takes a look at every tenant. */
static const GPtrArray *users_of(const Store *store, const char *sender, GHashTable *known)
{
    if (!g_hash_table_contains(known, sender))
        g_hash_table_insert(known, (char *)sender, catalogue_tenants_of_sender(store, sender));
    return g_hash_table_lookup(known, sender);
}

static void give_opt_out(const Store *store, SqlRows *rows, const Tenant *tenant,
                         GHashTable *users_by_sender, RowSink sink)
{
    OptOutScope scope;
    record_take(SCOPE, &scope, rows);
    if (tenant != NULL && !opt_out_covers(scope, tenant))
        return;
    const GPtrArray *users = users_of(store, scope.sender, users_by_sender);
    Instant since = sql_take_int(rows);
    g_autofree char *phone = take_phone(store, rows);
    const char *visit_id = sql_take_text(rows);
    g_autoptr(GBytes) facts = sql_take_bytes(rows);
    g_autofree char *name = sealed_facts_patient_name(store, visit_id, facts);
    SINK_ROW(sink, {"tenantId", as_text(text_or_null(scope.tenant_id))}, {"phone", as_text(phone)},
             {"source", as_text(text_equal(scope.sender, OPT_OUT_ANY) ? "staff" : "patient")},
             {"sender", as_text(text_or_null(scope.sender))},
             {"shared", as_bool(opt_out_is_shared(scope, users))}, {"since", as_time(since)},
             {"patientName", as_text(name)});
}

/*
 * An opt-out shows from when it was filed under an open service. It also shows while a visit that
 * shows has its number, since that visit says so anyway. Otherwise this is NULL.
 */
static char *shown_since(Store *store, const Hidden *hidden, GError **error)
{
    if (hidden == NULL)
        return g_strdup("o.created_at");
    g_autoptr(GPtrArray) open = hidden_open_for_opt_outs(store, hidden, error);
    if (open == NULL)
        return NULL;
    GString *since = g_string_new(NULL);
    sql_append(store->sql, since,
               "COALESCE((SELECT min(s.created_at)" FILINGS_OF(
                   "o") " AND s.service_key IN (?)),"
                        " IF(v.id IS NULL, NULL, o.created_at))",
               VALUES(as_texts(open)));
    return g_string_free(since, FALSE);
}

bool opt_outs_list(Store *store, const char *tenant_id, const Hidden *hidden, int64_t limit,
                   RowSink sink, GError **error)
{
    g_autofree char *since = shown_since(store, hidden, error);
    if (since == NULL)
        return false;
    g_autoptr(GString) query = records_select(SCOPE, "o.", ", ");
    g_string_append_printf(query, "%s AS since, o.sealed_phone, v.id, v.sealed_facts FROM ", since);
    append_source(store->sql, query, tenant_id);
    g_string_append(query, " LEFT JOIN appointment v ON v.id = COALESCE(");
    append_visit_by(store->sql, query, "phone_key", tenant_id, hidden);
    g_string_append(query, ", ");
    append_visit_by(store->sql, query, "second_phone_key", tenant_id, hidden);
    g_string_append(query, ")");
    append_listed(store->sql, query, tenant_id);
    g_string_append_printf(query, " AND %s IS NOT NULL ORDER BY since DESC", since);
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));

    const Tenant *tenant = tenant_id != NULL ? catalogue_tenant(store, tenant_id, NULL) : NULL;
    g_autoptr(GHashTable) users_by_sender =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows))
        give_opt_out(store, rows, tenant, users_by_sender, sink);
    return rows != NULL && sql_rows_complete(rows, error);
}

bool opt_outs_count_all(Store *store, int64_t *count, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT count(*) FROM opt_out o");
    append_listed(store->sql, query, NULL);
    return sql_query_int(store->sql, query->str, NULL, count, error);
}

bool opt_outs_list_of_person(Store *store, const char *tenant_id, const GPtrArray *person_keys,
                             const GPtrArray *phone_keys, RowSink sink, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT tenant_id, sender, created_at, sealed_phone FROM (SELECT phone_key FROM opt_out"
        " WHERE phone_key IN (?) UNION SELECT phone_key FROM opt_out_person WHERE person_key IN "
        "(?))"
        " theirs STRAIGHT_JOIN opt_out USING (phone_key) WHERE tenant_id IN (?, '') ORDER BY "
        "created_at",
        VALUES(as_texts(phone_keys), as_texts(person_keys), as_text(tenant_id)), error);
    while (rows != NULL && sql_next(rows)) {
        const char *owner = text_or_null(sql_take_text(rows));
        const char *sender = text_or_null(sql_take_text(rows));
        Instant since = sql_take_int(rows);
        g_autofree char *phone = take_phone(store, rows);
        SINK_ROW(sink, {"phoneNumber", as_text(phone)}, {"since", as_time(since)},
                 {"tenantId", as_text(owner)}, {"sender", as_text(sender)});
    }
    return rows != NULL;
}
