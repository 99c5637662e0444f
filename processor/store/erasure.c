#include "processor/store/erasure.h"

#include "processor/store/catalogue.h"
#include "processor/store/lookup_key.h"
#include "processor/store/people.h"

#define OF_PERSON "tenant_id = ? AND (patient_key IN (?) OR identifier_key IN (?))"
#define BY_PERSON " FORCE INDEX (by_patient, by_identifier) "
#define ABANDONED " applied_at IS NULL AND is_whole = 0 AND received_at < ? "
#define ERASE_EVENT " SET sealed_event = NULL, patient_key = NULL, identifier_key = NULL "
#define ERASE_ATTEMPTS "UPDATE attempt SET sealed_content = NULL, phone_key = NULL"
#define DELETE_ALIASES "DELETE FROM attempt_alias WHERE appointment_id IN (?)"
#define ERASE_REPLIES "UPDATE reply SET sealed_content = NULL, phone_key = NULL, needs_staff = 0 "

static bool run_for(Store *store, const char *statement, const GPtrArray *ids, GError **error)
{
    return ids->len == 0 || sql_run(store->sql, statement, VALUES(as_texts(ids)), error);
}

bool erasure_of_texts(Store *store, const GPtrArray *appointment_ids, GError **error)
{
    return run_for(store, ERASE_ATTEMPTS " WHERE appointment_id IN (?)", appointment_ids, error) &&
           run_for(store, DELETE_ALIASES, appointment_ids, error) &&
           run_for(store, ERASE_REPLIES "WHERE appointment_id IN (?)", appointment_ids, error);
}

bool erasure_of_replies(Store *store, const char *tenant_id, const char *phone, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    return sql_run(store->sql,
                   ERASE_REPLIES "WHERE phone_key IN (?) AND appointment_id IS NULL"
                                 " AND COALESCE(tenant_id, ?) = ?",
                   VALUES(as_texts(keys), as_text(tenant_id), as_text(tenant_id)), error);
}

bool erasure_of_clinical_events(Store *store, const char *tenant_id, const GPtrArray *person_keys,
                                GError **error)
{
    const Value *values = VALUES(as_text(tenant_id), as_texts(person_keys), as_texts(person_keys));
    return sql_run(store->sql,
                   "UPDATE alert" BY_PERSON ERASE_EVENT "WHERE acknowledged_at > 0 AND " OF_PERSON,
                   values, error) &&
           sql_run(store->sql,
                   "UPDATE discharge" BY_PERSON ERASE_EVENT "WHERE stored_at > 0 AND " OF_PERSON,
                   values, error);
}

static bool delete_history(Store *store, const GPtrArray *ids, GError **error)
{
    return run_for(store, "DELETE FROM message WHERE appointment_id IN (?)", ids, error) &&
           run_for(store, "DELETE FROM event WHERE appointment_id IN (?)", ids, error);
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
           (delete_history(store, ids, error) &&
            run_for(store, "DELETE FROM attempt WHERE appointment_id IN (?)", ids, error) &&
            sql_run(store->sql, "UPDATE appointment SET keeping = ? WHERE id IN (?)",
                    VALUES(as_int(RETAIN_VERSION), as_texts(ids)), error));
}

static bool delete_batch(Store *store, const char *statement, Value value, bool *more,
                         GError **error)
{
    if (!sql_run(store->sql, statement, VALUES(value, as_int(ERASURE_BATCH)), error))
        return false;
    *more = *more || sql_matched(store->sql) == ERASURE_BATCH;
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

bool erasure_of_old_rows(Store *store, Instant now, bool *more, GError **error)
{
    static const char *const WITH_DETAILS[] = {
        "DELETE FROM rejected WHERE received_at < ? LIMIT ?",
        "DELETE FROM rejected_overflow WHERE last_at < ? LIMIT ?",
        ("DELETE FROM batch_part WHERE batch_id = (SELECT min(id) FROM batch WHERE" ABANDONED
         ") LIMIT ?"),
        ("DELETE FROM batch WHERE" ABANDONED
         "AND id NOT IN (SELECT batch_id FROM batch_part) LIMIT ?"),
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
    const CentreConfig *config = store->config;
    /* An entry's id must outlast the broker's copy, or that would be replayed. */
    return delete_batch(store, "DELETE FROM journal WHERE published_at < ? LIMIT ?",
                        as_int(now - 2 * config->journal_retention), more, error) &&
           /* Two days after its midnight, a day is over in every zone. */
           delete_batch(store, "DELETE FROM announcement WHERE day < ? LIMIT ?",
                        as_int(now - config->detail_retention - 2 * DAY), more, error) &&
           run_each(store, WITH_DETAILS, as_int(now - config->detail_retention), more, error) &&
           run_each(store, WITH_RECORDS, as_int(now - config->record_retention), more, error);
}

bool erasure_of_tenant_begin(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql, "UPDATE tenant SET removing = 1 WHERE id = ?",
                   VALUES(as_text(tenant_id)), error);
}

bool erasure_of_tenant_batch(Store *store, const char *tenant_id, int64_t *erased, bool *more,
                             GError **error)
{
    static const char *const OTHER_DATA[] = {
        "DELETE FROM rejected WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM reply WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM opt_out WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM announcement WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM attendance_count WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM task WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM alert WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM discharge WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM pending_order WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM finding WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM batch WHERE tenant_id = ? LIMIT ?",
        "DELETE FROM batch_part WHERE tenant_id = ? LIMIT ?",
        NULL,
    };
    Value tenant = as_text(tenant_id);
    g_autoptr(GPtrArray) ids = sql_query_texts(
        store->sql, "SELECT id FROM appointment WHERE tenant_id = ? LIMIT ? FOR UPDATE",
        VALUES(tenant, as_int(ERASURE_BATCH)), error);
    if (ids == NULL)
        return false;
    *erased = ids->len;
    *more = ids->len > 0;
    /* Attempts stay for checking invoices, cut loose from everything that they were about. */
    return delete_history(store, ids, error) &&
           run_for(store,
                   ERASE_ATTEMPTS ", message_id = MD5(UUID()), appointment_id = NULL"
                                  " WHERE appointment_id IN (?)",
                   ids, error) &&
           run_for(store, DELETE_ALIASES, ids, error) &&
           run_for(store, "DELETE FROM appointment WHERE id IN (?)", ids, error) &&
           run_each(store, OTHER_DATA, tenant, more, error);
}

bool erasure_of_tenant_end(Store *store, const char *tenant_id, GError **error)
{
    static const char *const STATEMENTS[] = {
        "DELETE FROM forgotten WHERE tenant_id = ?",
        "DELETE FROM call_only WHERE tenant_id = ?",
        "DELETE FROM monthly_usage WHERE tenant_id = ?",
        "DELETE FROM rejected_overflow WHERE tenant_id = ?",
        "DELETE FROM site WHERE tenant_id = ?",
        "DELETE FROM tally WHERE tenant_id = ?",
        "DELETE FROM hold WHERE tenant_id = ?",
        "DELETE FROM shared_phone WHERE tenant_id = ?",
        "DELETE FROM service WHERE tenant_id = ?",
        "DELETE FROM token WHERE tenant_id = ?",
        "DELETE FROM tenant WHERE id = ?",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(STATEMENTS); i++)
        if (!sql_run(store->sql, STATEMENTS[i], VALUES(as_text(tenant_id)), error))
            return false;
    return people_take_tenant(store, tenant_id, error);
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

GPtrArray *erasure_find_appointments(Store *store, const char *tenant_id,
                                     const GPtrArray *person_keys, const GPtrArray *ids,
                                     GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT id FROM appointment" BY_PERSON "WHERE " OF_PERSON
        " UNION SELECT id FROM appointment WHERE id IN (?)",
        VALUES(as_text(tenant_id), as_texts(person_keys), as_texts(person_keys), as_texts(ids)),
        error);
}
