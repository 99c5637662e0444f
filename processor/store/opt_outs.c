#include "processor/store/opt_outs.h"

#include "common/base/text.h"
#include "processor/store/attempts.h"
#include "processor/store/audit.h"
#include "processor/store/catalogue.h"
#include "processor/store/lookup_key.h"
#include "processor/store/search.h"
#include "processor/transactions/replan.h"

#include <inttypes.h>

/* In tenant_id, every tenant. In sender, staff's own entry, which holds for any sender. */
#define ANY ""

static bool covers(const Store *store, const char *tenant_id, const char *sender,
                   const Tenant *tenant)
{
    if (!text_equal(tenant_id, ANY))
        return text_equal(tenant_id, tenant->id);
    return text_equal(sender, ANY) || catalogue_uses_sender(store, tenant, sender);
}

bool opt_outs_mark(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        appointment->opted_out = false;
        g_ptr_array_add(
            keys, g_strdup_printf("%" PRId64,
                                  lookup_key_of_phone(store, appointment->contact.phone.text)));
    }
    if (keys->len == 0)
        return true;

    g_autoptr(SqlRows) rows = sql_query(
        store->sql, "SELECT phone_key, tenant_id, sender FROM opt_out WHERE phone_key IN (?)",
        VALUES(as_texts(keys)), error);
    while (rows != NULL && sql_next(rows)) {
        const char *key = sql_take_text(rows);
        const char *tenant_id = sql_take_text(rows);
        const char *sender = sql_take_text(rows);
        for (guint i = 0; i < appointments->len; i++) {
            Appointment *appointment = appointments->pdata[i];
            if (text_equal(keys->pdata[i], key) &&
                covers(store, tenant_id, sender, appointment->tenant))
                appointment->opted_out = true;
        }
    }
    return rows != NULL;
}

static SqlRows *lock_rows(Store *store, int64_t key, GError **error)
{
    return sql_query(store->sql,
                     "SELECT tenant_id, sender FROM opt_out WHERE phone_key = ? FOR UPDATE",
                     VALUES(as_int(key)), error);
}

bool opt_outs_hold_for_any(Store *store, const char *phone, const GPtrArray *tenants, bool *hold,
                           GError **error)
{
    g_autoptr(SqlRows) rows = lock_rows(store, lookup_key_of_phone(store, phone), error);
    while (rows != NULL && sql_next(rows)) {
        const char *tenant_id = sql_take_text(rows);
        const char *sender = sql_take_text(rows);
        for (guint i = 0; i < tenants->len; i++)
            *hold = *hold || covers(store, tenant_id, sender, tenants->pdata[i]);
    }
    return rows != NULL;
}

static bool insert(Store *store, const char *phone, const char *tenant_id, const char *sender,
                   GError **error)
{
    g_autoptr(GBytes) plain = text_to_bytes(g_strdup(phone));
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "phone", "opt_out", plain);
    return sql_run(store->sql, "INSERT IGNORE INTO opt_out VALUES (?, ?, ?, ?, ?)",
                   VALUES(as_int(lookup_key_of_phone(store, phone)), as_text(tenant_id),
                          as_text(sender), as_time(instant_now()), as_bytes(sealed)),
                   error);
}

bool opt_outs_stop(Store *store, const char *phone, const char *sender, GError **error)
{
    /* Each clinic that knows the number has a row too, which holds if it changes its sender. */
    g_autoptr(GPtrArray) tenants = search_tenants_of_phone(store, phone, sender, error);
    for (guint i = 0; tenants != NULL && i < tenants->len; i++)
        if (!insert(store, phone, ((const Tenant *)tenants->pdata[i])->id, sender, error))
            return false;
    return tenants != NULL && insert(store, phone, ANY, sender, error);
}

bool opt_outs_heed(Store *store, const char *provider, const Id *message_id, int64_t number,
                   GError **error)
{
    const StoredProvider *stored = catalogue_provider(store, provider, NULL);
    Phone phone = {0};
    if (!attempts_recipient(store, message_id, number, &phone, error))
        return false;
    return stored == NULL || phone.text[0] == '\0' ||
           (opt_outs_stop(store, phone.text, stored->sender, error) &&
            replan_phone(store, phone.text, error));
}

bool opt_outs_start(Store *store, const char *phone, const char *sender, GError **error)
{
    return sql_run(store->sql, "DELETE FROM opt_out WHERE phone_key = ? AND sender = ?",
                   VALUES(as_int(lookup_key_of_phone(store, phone)), as_text(sender)), error);
}

bool opt_outs_add(Store *store, void *context, GError **error)
{
    const OptOut *opt_out = context;
    const char *tenant_id = opt_out->tenant_id != NULL ? opt_out->tenant_id : ANY;
    return insert(store, opt_out->phone, tenant_id, ANY, error) &&
           replan_phone(store, opt_out->phone, error) &&
           audit_add(store, "optout add", opt_out->tenant_id, NULL, error);
}

static bool is_shared(const Store *store, const char *tenant_id, const char *sender)
{
    if (text_equal(sender, ANY))
        return text_equal(tenant_id, ANY);
    g_autoptr(GPtrArray) users = catalogue_tenants_of_sender(store, sender);
    return users->len > 1 || (users->len == 1 && !text_equal(tenant_id, ANY) &&
                              !text_equal(tenant_id, ((const Tenant *)users->pdata[0])->id));
}

typedef enum {
    PATIENT_OF_NONE,
    PATIENT_OF_ANOTHER,
    PATIENT_OF_OWN
} PatientOf;

/* A STOP's rows still tell this once the appointments are erased. */
static bool find_whose_patient(Store *store, const Tenant *tenant, int64_t key, PatientOf *whose,
                               GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT tenant_id FROM appointment WHERE phone_key = ? UNION SELECT tenant_id"
                  " FROM opt_out WHERE phone_key = ? AND tenant_id <> '' AND sender <> ''",
                  VALUES(as_int(key), as_int(key)), error);
    *whose = PATIENT_OF_NONE;
    while (rows != NULL && *whose != PATIENT_OF_OWN && sql_next(rows))
        *whose = text_equal(sql_take_text(rows), tenant->id) ? PATIENT_OF_OWN : PATIENT_OF_ANOTHER;
    return rows != NULL;
}

/* Of another clinic's patient, a clinic must not learn even that they have opted out. */
static bool is_hidden(const Store *store, const char *tenant_id, const char *sender,
                      PatientOf whose)
{
    if (!text_equal(tenant_id, ANY) || whose == PATIENT_OF_OWN)
        return false;
    return whose == PATIENT_OF_ANOTHER || is_shared(store, tenant_id, sender);
}

static bool lift_own(Store *store, const Tenant *tenant, int64_t key, int64_t *lifted,
                     GError **error)
{
    PatientOf whose;
    g_autoptr(SqlRows) rows = lock_rows(store, key, error);
    if (rows == NULL || !find_whose_patient(store, tenant, key, &whose, error))
        return false;
    while (sql_next(rows)) {
        const char *tenant_id = sql_take_text(rows);
        const char *sender = sql_take_text(rows);
        if (!covers(store, tenant_id, sender, tenant) || is_hidden(store, tenant_id, sender, whose))
            continue;
        if (is_shared(store, tenant_id, sender))
            return fail(error, ERROR_DENIED,
                        "other clinics share that opt-out; the patient can reply START, or the "
                        "centre's operator can lift it");
        if (!sql_run(store->sql,
                     "DELETE FROM opt_out WHERE phone_key = ? AND tenant_id = ? AND sender = ?",
                     VALUES(as_int(key), as_text(tenant_id), as_text(sender)), error))
            return false;
        (*lifted)++;
    }
    return true;
}

static bool lift_all(Store *store, int64_t key, int64_t *lifted, GError **error)
{
    if (!sql_run(store->sql, "DELETE FROM opt_out WHERE phone_key = ?", VALUES(as_int(key)), error))
        return false;
    *lifted = sql_matched(store->sql);
    return true;
}

bool opt_outs_lift(Store *store, void *context, GError **error)
{
    const OptOut *opt_out = context;
    int64_t key = lookup_key_of_phone(store, opt_out->phone);
    int64_t lifted = 0;
    if (opt_out->tenant_id == NULL) {
        if (!lift_all(store, key, &lifted, error))
            return false;
    } else {
        const Tenant *tenant = catalogue_tenant(store, opt_out->tenant_id, error);
        if (tenant == NULL || !lift_own(store, tenant, key, &lifted, error))
            return false;
    }
    if (lifted == 0)
        return fail(error, ERROR_MISSING, "that number has not opted out");
    return replan_phone(store, opt_out->phone, error) &&
           audit_add(store, "optout lift", opt_out->tenant_id, NULL, error);
}

bool opt_outs_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink, GError **error)
{
    g_autoptr(GString) query = g_string_new(
        "SELECT tenant_id, sender, created_at, sealed_phone FROM opt_out o WHERE (tenant_id <> ''"
        " OR sender = '' OR NOT EXISTS (SELECT 1 FROM opt_out same WHERE"
        " same.phone_key = o.phone_key AND same.sender = o.sender AND same.tenant_id <> ''))");
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY created_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));

    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        const char *owner = sql_take_text(rows);
        const char *sender = sql_take_text(rows);
        Instant since = sql_take_int(rows);
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(GBytes) plain = vault_open(&store->vault, "phone", "opt_out", sealed, NULL);
        g_autofree char *phone = plain != NULL ? text_from_bytes(plain) : NULL;
        SINK_ROW(sink, {"tenantId", as_text(text_or_null(owner))}, {"phone", as_text(phone)},
                 {"source", as_text(text_equal(sender, ANY) ? "staff" : "patient")},
                 {"sender", as_text(text_or_null(sender))},
                 {"shared", as_bool(is_shared(store, owner, sender))}, {"since", as_time(since)});
    }
    return rows != NULL && sql_rows_complete(rows, error);
}
