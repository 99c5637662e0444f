#include "processor/store/contact/shared_phones.h"

#include "common/base/text.h"
#include "processor/rules/appointment/appointment.h"
#include "processor/store/database/journalled_rows.h"
#include "processor/store/database/lookup_key.h"

#include <inttypes.h>

#define PATIENTS_OF_ROW                                                                           \
    "(SELECT count(DISTINCT patient_key) FROM appointment a WHERE a.phone_key = s.phone_key AND " \
    "a.tenant_id = s.tenant_id)"

/* One for each appointment, in order. */
static GPtrArray *phone_keys(const Store *store, const GPtrArray *appointments)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < appointments->len; i++) {
        const Appointment *appointment = appointments->pdata[i];
        g_ptr_array_add(
            keys, g_strdup_printf("%" PRId64,
                                  lookup_key_of_phone(store, appointment->contact.phone.text)));
    }
    return keys;
}

bool shared_phones_mark(Store *store, const GPtrArray *appointments, GError **error)
{
    if (appointments->len == 0)
        return true;
    g_autoptr(GPtrArray) keys = phone_keys(store, appointments);
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT phone_key, tenant_id FROM shared_phone WHERE phone_key IN (?) AND NOT allowed",
        VALUES(as_texts(keys)), error);
    while (rows != NULL && sql_next(rows)) {
        const char *key = sql_take_text(rows);
        const char *tenant_id = sql_take_text(rows);
        for (guint i = 0; i < appointments->len; i++) {
            Appointment *appointment = appointments->pdata[i];
            if (text_equal(keys->pdata[i], key) && text_equal(appointment->tenant->id, tenant_id))
                appointment->contact.phone_shared = true;
        }
    }
    return rows != NULL;
}

GPtrArray *shared_phones_find(Store *store, const GPtrArray *saved_appointments, GError **error)
{
    g_autoptr(GPtrArray) identified = g_ptr_array_new();
    for (guint i = 0; i < saved_appointments->len; i++) {
        Appointment *appointment = saved_appointments->pdata[i];
        if (appointment->facts.patient_uuid != NULL && !appointment->contact.phone_shared)
            g_ptr_array_add(identified, appointment);
    }
    if (identified->len == 0)
        return g_ptr_array_new();
    g_autoptr(GPtrArray) keys = phone_keys(store, identified);
    /* DISTINCT over the whole index lets the server skip a patient's further appointments. */
    return sql_query_texts(
        store->sql,
        "INSERT IGNORE INTO shared_phone (phone_key, tenant_id) SELECT phone_key, tenant_id"
        " FROM (SELECT DISTINCT phone_key, tenant_id, patient_key FROM appointment"
        " WHERE phone_key IN (?)) patients GROUP BY phone_key, tenant_id"
        " HAVING count(patient_key) > ? RETURNING tenant_id",
        VALUES(as_texts(keys), as_int(SHARED_PHONE_LIMIT)), error);
}

GPtrArray *shared_phones_drop_corrected(Store *store, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT phone_key, tenant_id FROM shared_phone s WHERE NOT allowed AND " PATIENTS_OF_ROW
        " <= ? LIMIT 100",
        VALUES(as_int(SHARED_PHONE_LIMIT)), error);
    g_autoptr(GPtrArray) tenant_ids = g_ptr_array_new_with_free_func(g_free);
    while (rows != NULL && sql_next(rows)) {
        int64_t key = sql_take_int(rows);
        const char *tenant_id = sql_take_text(rows);
        if (!sql_run(
                store->sql,
                "DELETE FROM shared_phone WHERE phone_key = ? AND tenant_id = ? AND NOT allowed",
                VALUES(as_int(key), as_text(tenant_id)), error))
            return NULL;
        g_ptr_array_add(tenant_ids, g_strdup(tenant_id));
    }
    return rows != NULL ? g_steal_pointer(&tenant_ids) : NULL;
}

bool shared_phones_allow(Store *store, const char *tenant_id, const char *phone, bool allowed,
                         GError **error)
{
    g_autoptr(SqlBatch) row =
        sql_upsert_new(store->sql, "shared_phone", "phone_key, tenant_id", "allowed");
    Value key = as_int(lookup_key_of_phone(store, phone));
    sql_batch_add(row, VALUES(key, as_text(tenant_id), as_bool(allowed)));
    return sql_batch_finish(row, error) &&
           journal_rows(store, "shared_phone", "phone_key = ?", key, error);
}

#define COUNT_REFUSED \
    "SELECT tenant_id, count(*) FROM shared_phone FORCE INDEX (by_tenant) WHERE allowed = 0 "

GHashTable *shared_phones_count(Store *store, const GPtrArray *tenant_ids, GError **error)
{
    g_autoptr(SqlRows) rows =
        tenant_ids == NULL
            ? sql_query(store->sql, COUNT_REFUSED "GROUP BY tenant_id", NULL, error)
            : sql_query(store->sql, COUNT_REFUSED "AND tenant_id IN (?) GROUP BY tenant_id",
                        VALUES(as_texts(tenant_ids)), error);
    if (rows == NULL)
        return NULL;
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (sql_next(rows)) {
        char *tenant_id = g_strdup(sql_take_text(rows));
        g_hash_table_insert(counts, tenant_id, GINT_TO_POINTER(sql_take_int(rows)));
    }
    return counts;
}

GArray *shared_phones_list(Store *store, const char *tenant_id, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT tenant_id, allowed, " PATIENTS_OF_ROW ", (SELECT id FROM appointment a"
        " WHERE a.phone_key = s.phone_key AND a.tenant_id = s.tenant_id LIMIT 1)"
        " FROM shared_phone s WHERE tenant_id = COALESCE(?, tenant_id) ORDER BY allowed, tenant_id",
        VALUES(as_text(tenant_id)), error);
    if (rows == NULL)
        return NULL;
    GArray *phones = g_array_new(FALSE, FALSE, sizeof(SharedPhone));
    while (sql_next(rows)) {
        SharedPhone phone = {.tenant_id = g_intern_string(sql_take_text(rows))};
        phone.allowed = sql_take_bool(rows);
        phone.patients = sql_take_int(rows);
        phone.example = id_from_text(sql_take_text(rows));
        g_array_append_val(phones, phone);
    }
    return phones;
}
