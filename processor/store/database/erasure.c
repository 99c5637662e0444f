#include "processor/store/database/erasure.h"

#include "processor/rules/appointment/former_patient.h"
#include "processor/store/access/people.h"
#include "processor/store/clinical/discharges.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/tables.h"
#include "processor/store/tenant/catalogue.h"

static bool run_erasure(Store *store, const Table *table, const Erasure *erasure,
                        const Value *values, bool *more, GError **error)
{
    g_autoptr(GString) statement = g_string_new(NULL);
    if (erasure->set != NULL)
        g_string_printf(statement, "UPDATE %s %s SET %s WHERE ", table->name,
                        erasure->hint != NULL ? erasure->hint : "", erasure->set);
    else
        g_string_printf(statement, "DELETE FROM %s WHERE ", table->name);
    sql_append(store->sql, statement, erasure->where, values);
    if (more != NULL)
        g_string_append_printf(statement, " LIMIT %d", ERASURE_BATCH);
    if (!sql_run(store->sql, statement->str, NULL, error))
        return false;
    if (more != NULL && sql_matched(store->sql) == ERASURE_BATCH)
        *more = true;
    return true;
}

/* Runs every table's erasure for the occasion. Given `more`, each takes only a batch of rows. */
static bool erase(Store *store, ErasureOccasion occasion, const Value *values, bool *more,
                  GError **error)
{
    for (const Table *table = TABLES; table->name != NULL; table++)
        for (const Erasure *each = table->erasures; each != NULL && each->where != NULL; each++)
            if (each->occasion == occasion && !run_erasure(store, table, each, values, more, error))
                return false;
    return true;
}

static bool erase_with_visits(Store *store, ErasureOccasion occasion, const GPtrArray *ids,
                              GError **error)
{
    return ids->len == 0 || erase(store, occasion, VALUES(as_texts(ids)), NULL, error);
}

bool erasure_of_texts(Store *store, const GPtrArray *appointment_ids, GError **error)
{
    return erase_with_visits(store, WITH_VISIT_DETAILS, appointment_ids, error);
}

bool erasure_of_given_away(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < appointments->len; i++) {
        const Appointment *kept = appointments->pdata[i];
        if (kept->given_away_at != NEVER)
            g_ptr_array_add(ids, g_strdup(former_patient_visit_id(kept).text));
    }
    return erase_with_visits(store, WITH_FORMER_PATIENT, ids, error);
}

bool erasure_of_excluded(Store *store, const GPtrArray *appointment_ids, GError **error)
{
    return erasure_of_texts(store, appointment_ids, error) &&
           erase_with_visits(store, WITH_EXCLUDED_VISIT, appointment_ids, error);
}

bool erasure_of_visits(Store *store, const GPtrArray *appointment_ids, GError **error)
{
    return erase_with_visits(store, WITH_VISIT, appointment_ids, error);
}

bool erasure_of_phones(Store *store, const char *tenant_id, const GPtrArray *appointments,
                       GError **error)
{
    if (appointments->len == 0)
        return true;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++)
        g_ptr_array_add(ids, ((Appointment *)appointments->pdata[i])->id.text);
    g_autoptr(GPtrArray) keys = sql_query_texts(
        store->sql,
        "SELECT phone_key FROM attempt FORCE INDEX (by_appointment) WHERE appointment_id IN (?)"
        " AND phone_key IS NOT NULL UNION SELECT alias_key FROM attempt_alias"
        " FORCE INDEX (by_appointment) WHERE appointment_id IN (?)",
        VALUES(as_texts(ids), as_texts(ids)), error);
    if (keys == NULL)
        return false;
    for (guint i = 0; i < appointments->len; i++)
        g_ptr_array_extend_and_steal(
            keys, lookup_keys_of_contact(store, &((Appointment *)appointments->pdata[i])->contact));
    return erase(store, WITH_PHONE, VALUES(as_texts(keys), as_text(tenant_id), as_text(tenant_id)),
                 NULL, error);
}

bool erasure_of_person(Store *store, const char *tenant_id, const GPtrArray *person_keys,
                       GError **error)
{
    return erase(store, WITH_PERSON,
                 VALUES(as_text(tenant_id), as_texts(person_keys), as_texts(person_keys)), NULL,
                 error) &&
           discharges_schedule_removals(store, tenant_id, error);
}

GPtrArray *erasure_lock_expired(Store *store, RetentionStage stage, Instant before, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT id FROM appointment FORCE INDEX (to_purge) WHERE keeping = ?"
                           " AND last_needed_at < ? AND" NOT_SET_ASIDE
                           "LIMIT ? FOR UPDATE SKIP LOCKED",
                           VALUES(as_int(stage), as_int(before), catalogue_set_aside_ids(store),
                                  as_int(ERASURE_BATCH)),
                           error);
}

bool erasure_of_send_records(Store *store, const GPtrArray *ids, GError **error)
{
    return ids->len == 0 ||
           (erase_with_visits(store, WITH_VISIT_RECORDS, ids, error) &&
            sql_run(store->sql, "UPDATE appointment SET keeping = ? WHERE id IN (?)",
                    VALUES(as_int(RETAIN_VERSION), as_texts(ids)), error));
}

bool erasure_of_old_rows(Store *store, Instant now, bool *more, GError **error)
{
    const CentreConfig *config = store->config;
    /* A journal entry's id must outlast the broker's copy, or that would be replayed. */
    return erase(store, AFTER_JOURNAL_RETENTION,
                 VALUES(as_int(now - 2 * config->journal_retention)), more, error) &&
           erase(store, AFTER_DETAIL_RETENTION, VALUES(as_int(now - config->detail_retention)),
                 more, error) &&
           erase(store, AFTER_RECORD_RETENTION, VALUES(as_int(now - config->record_retention)),
                 more, error);
}

bool erasure_of_tenant_begin(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql, "UPDATE tenant SET removing = 1 WHERE id = ?",
                   VALUES(as_text(tenant_id)), error);
}

bool erasure_of_tenant_batch(Store *store, const char *tenant_id, int64_t *erased, bool *more,
                             GError **error)
{
    Value tenant = as_text(tenant_id);
    g_autoptr(GPtrArray) ids = sql_query_texts(
        store->sql, "SELECT id FROM appointment WHERE tenant_id = ? LIMIT ? FOR UPDATE",
        VALUES(tenant, as_int(ERASURE_BATCH)), error);
    if (ids == NULL)
        return false;
    *erased = ids->len;
    *more = ids->len > 0;
    return erase_with_visits(store, WITH_VISIT, ids, error) &&
           erase(store, WITH_TENANT_DATA, VALUES(tenant), more, error);
}

bool erasure_of_tenant_end(Store *store, const char *tenant_id, GError **error)
{
    return erase(store, WITH_TENANT, VALUES(as_text(tenant_id)), NULL, error) &&
           people_take_tenant(store, tenant_id, error);
}

GPtrArray *erasure_find_forgotten(Store *store, const GPtrArray *keys, GError **error)
{
    return sql_query_texts(store->sql, "SELECT person_key FROM forgotten WHERE person_key IN (?)",
                           VALUES(as_texts(keys)), error);
}

bool erasure_note_forgotten(Store *store, const char *tenant_id, const GPtrArray *keys,
                            GError **error)
{
    g_autoptr(SqlBatch) rows = sql_upsert_new(store->sql, "forgotten", "person_key", "tenant_id");
    for (guint i = 0; i < keys->len; i++)
        sql_batch_add(rows, VALUES(as_text(keys->pdata[i]), as_text(tenant_id)));
    return sql_batch_finish(rows, error);
}
