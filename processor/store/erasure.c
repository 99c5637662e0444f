#include "processor/store/erasure.h"

#include "processor/store/appointments.h"
#include "processor/store/lookup_key.h"

#define BATCH 200
#define OF_PERSON "tenant_id = ? AND (patient_key IN (?) OR identifier_key IN (?))"
#define ERASE_EVENT " SET sealed_event = NULL, patient_key = NULL, identifier_key = NULL "
#define ERASE_REPLIES "UPDATE reply SET sealed_content = NULL, phone_key = NULL, needs_staff = 0 "

static bool run_for(Store *store, const char *statement, const GPtrArray *ids, GError **error)
{
    return ids->len == 0 || sql_run(store->sql, statement, VALUES(as_texts(ids)), error);
}

bool retention_erase_texts(Store *store, const GPtrArray *appointment_ids, GError **error)
{
    return run_for(store,
                   "UPDATE attempt SET sealed_content = NULL, phone_key = NULL"
                   " WHERE appointment_id IN (?)",
                   appointment_ids, error) &&
           run_for(store, ERASE_REPLIES "WHERE appointment_id IN (?)", appointment_ids, error);
}

bool retention_erase_replies(Store *store, const char *tenant_id, const char *phone, GError **error)
{
    return sql_run(
        store->sql,
        ERASE_REPLIES "WHERE phone_key = ? AND appointment_id IS NULL"
                      " AND COALESCE(tenant_id, ?) = ?",
        VALUES(as_int(lookup_key_of_phone(store, phone)), as_text(tenant_id), as_text(tenant_id)),
        error);
}

bool retention_erase_clinical(Store *store, const char *tenant_id, const GPtrArray *person_keys,
                              GError **error)
{
    const Value *values = VALUES(as_text(tenant_id), as_texts(person_keys), as_texts(person_keys));
    return sql_run(store->sql,
                   "UPDATE alert" ERASE_EVENT "WHERE acknowledged_at > 0 AND " OF_PERSON, values,
                   error) &&
           sql_run(store->sql, "UPDATE discharge" ERASE_EVENT "WHERE stored_at > 0 AND " OF_PERSON,
                   values, error);
}

static bool delete_history(Store *store, const GPtrArray *ids, GError **error)
{
    return run_for(store, "DELETE FROM message WHERE appointment_id IN (?)", ids, error) &&
           run_for(store, "DELETE FROM event WHERE appointment_id IN (?)", ids, error);
}

static GPtrArray *lock_expired(Store *store, RetentionStage retention_stage, Duration retention,
                               GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT id FROM appointment FORCE INDEX (to_purge) WHERE keeping = ?"
        " AND last_needed_at < ? LIMIT ? FOR UPDATE SKIP LOCKED",
        VALUES(as_int(retention_stage), as_int(instant_now() - retention), as_int(BATCH)), error);
}

static bool erase_details(Store *store, bool *more, GError **error)
{
    Duration retention = store->config->detail_retention;
    g_autoptr(GPtrArray) ids = lock_expired(store, RETAIN_ALL, retention, error);
    g_autoptr(Appointments) appointments =
        ids != NULL ? appointments_lock(store, ids, error) : NULL;
    if (appointments == NULL)
        return false;
    const GPtrArray *all = appointments_all(appointments);
    g_autoptr(GPtrArray) erased = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Appointment *appointment = all->pdata[i];
        if (appointment_last_needed(appointment) >= instant_now() - retention)
            continue;
        appointment_erase(appointment);
        g_ptr_array_add(erased, appointment->id.text);
    }
    if (erased->len > 0)
        STORE_LOG(store, "info", "details.erased", {"appointments", as_int(erased->len)});
    *more = *more || erased->len == BATCH;
    return appointments_save(appointments, error) && retention_erase_texts(store, erased, error);
}

/* The appointment's row stays for its version, so that a replayed event brings nothing back. */
static bool delete_send_records(Store *store, bool *more, GError **error)
{
    g_autoptr(GPtrArray) ids =
        lock_expired(store, RETAIN_SEND_RECORDS, store->config->record_retention, error);
    if (ids == NULL || ids->len == 0)
        return ids != NULL;
    *more = *more || ids->len == BATCH;
    return delete_history(store, ids, error) &&
           run_for(store, "DELETE FROM attempt WHERE appointment_id IN (?)", ids, error) &&
           sql_run(store->sql, "UPDATE appointment SET keeping = ? WHERE id IN (?)",
                   VALUES(as_int(RETAIN_VERSION), as_texts(ids)), error);
}

static bool delete_batch(Store *store, const char *statement, Value value, bool *more,
                         GError **error)
{
    if (!sql_run(store->sql, statement, VALUES(value, as_int(BATCH)), error))
        return false;
    *more = *more || sql_matched(store->sql) == BATCH;
    return true;
}

static bool run_each(Store *store, const char *const *statements, Value value, bool *more,
                     GError **error)
{
    for (const char *const *statement = statements; *statement != NULL; statement++)
        if (!delete_batch(store, *statement, value, more, error))
            return false;
    return true;
}

bool retention_purge(Store *store, void *context, GError **error)
{
    static const char *const WITH_DETAILS[] = {
        "DELETE FROM rejected WHERE received_at < ? LIMIT ?",
        "DELETE FROM receipt WHERE received_at < ? LIMIT ?",
        (ERASE_REPLIES "WHERE erased = 0 AND received_at < ? LIMIT ?"),
        ("UPDATE alert" ERASE_EVENT "WHERE erased = 0 AND received_at < ? LIMIT ?"),
        ("UPDATE discharge" ERASE_EVENT "WHERE erased = 0 AND stored_at < ? LIMIT ?"),
        NULL,
    };
    static const char *const WITH_RECORDS[] = {
        "DELETE FROM attempt WHERE appointment_id IS NULL AND started_at < ? LIMIT ?",
        "DELETE FROM reply WHERE erased = 1 AND received_at < ? LIMIT ?",
        "DELETE FROM alert WHERE erased = 1 AND received_at < ? LIMIT ?",
        "DELETE FROM discharge WHERE erased = 1 AND stored_at < ? LIMIT ?",
        "DELETE FROM pending_order WHERE closed IN (0, 1) AND happened_at < ? LIMIT ?",
        "DELETE FROM finding WHERE closed_at < ? LIMIT ?",
        "DELETE FROM batch WHERE applied_at < ? LIMIT ?",
        NULL,
    };
    bool *more = context;
    const CentreConfig *config = store->config;
    Instant now = instant_now();
    *more = false;
    return erase_details(store, more, error) && delete_send_records(store, more, error) &&
           run_each(store, WITH_DETAILS, as_int(now - config->detail_retention), more, error) &&
           run_each(store, WITH_RECORDS, as_int(now - config->record_retention), more, error);
}

bool removal_begin(Store *store, void *context, GError **error)
{
    const Removal *removal = context;
    return sql_run(store->sql, "UPDATE tenant SET removing = 1 WHERE id = ?",
                   VALUES(as_text(removal->tenant_id)), error);
}

bool removal_erase_batch(Store *store, void *context, GError **error)
{
    static const char *const OTHER_DATA[] = {
        "DELETE FROM rejected WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM reply WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM opt_out WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM task WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM alert WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM discharge WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM pending_order WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM finding WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM batch WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM batch_part WHERE tenant_id = ? LIMIT ?",
        NULL,
    };
    Removal *removal = context;
    Value tenant = as_text(removal->tenant_id);
    g_autoptr(GPtrArray) ids = sql_query_texts(
        store->sql, "SELECT id FROM appointment WHERE tenant_id = ? LIMIT ? FOR UPDATE",
        VALUES(tenant, as_int(BATCH)), error);
    if (ids == NULL)
        return false;
    removal->erased = ids->len;
    removal->more = ids->len > 0;
    /* Attempts stay for checking invoices, cut loose from everything that they were about. */
    return delete_history(store, ids, error) &&
           run_for(store,
                   "UPDATE attempt SET message_id = MD5(UUID()), appointment_id = NULL,"
                   " sealed_content = NULL, phone_key = NULL WHERE appointment_id IN (?)",
                   ids, error) &&
           run_for(store, "DELETE FROM appointment WHERE id IN (?)", ids, error) &&
           run_each(store, OTHER_DATA, tenant, &removal->more, error);
}

bool removal_finish(Store *store, void *context, GError **error)
{
    static const char *const STATEMENTS[] = {
        "DELETE FROM forgotten WHERE tenant_id = ?",
        "DELETE FROM monthly_usage WHERE tenant_id = ?",
        "DELETE FROM site WHERE tenant_id = ?",
        "DELETE FROM token WHERE tenant_id = ?",
        "DELETE FROM tenant WHERE id = ?",
    };
    const Removal *removal = context;
    for (size_t i = 0; i < G_N_ELEMENTS(STATEMENTS); i++)
        if (!sql_run(store->sql, STATEMENTS[i], VALUES(as_text(removal->tenant_id)), error))
            return false;
    return true;
}
