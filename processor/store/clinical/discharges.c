#include "processor/store/clinical/discharges.h"

#include "processor/store/clinical/clinical_events.h"
#include "processor/store/database/lookup_key.h"

#define TO_REMOVE \
    "FROM discharge FORCE INDEX (to_remove) WHERE " AWAITS_REMOVAL " AND tenant_id = ?"

void discharge_clear(Discharge *discharge)
{
    g_clear_pointer(&discharge->event, clinical_event_free);
}

/* Each of the `assignments` that needs a value takes the next of `values`. */
static bool update(Store *store, const ClinicalTask *task, const char *assignments,
                   const Value *values, GError **error)
{
    g_autoptr(GString) statement = g_string_new("UPDATE discharge SET ");
    sql_append(store->sql, statement, assignments, values);
    sql_append(store->sql, statement, " WHERE id = ?",
               VALUES(as_text(clinical_task_row_id(task).text)));
    return sql_run(store->sql, statement->str, NULL, error);
}

static void log_state(Store *store, const ClinicalTask *task, const char *state,
                      const char *problem)
{
    Id id = clinical_task_row_id(task);
    STORE_LOG(store, problem == NULL ? "info" : "warning", "discharge", {"id", as_text(id.text)},
              {"tenant", as_text(task->tenant_id)}, {"state", as_text(state)},
              {"problem", as_text(problem)});
}

bool discharges_lock(Store *store, const ClinicalTask *task, Discharge *discharge, GError **error)
{
    Id id = clinical_task_row_id(task);
    *discharge = (Discharge){0};
    g_autoptr(SqlRows) row =
        sql_query(store->sql,
                  "SELECT sealed_event, stored_at IS NOT NULL,"
                  " COALESCE(patient_key, identifier_key) IS NOT NULL, forgotten, put_at,"
                  " EXISTS (SELECT 1 FROM forgotten WHERE person_key = d.patient_key)"
                  " OR EXISTS (SELECT 1 FROM forgotten WHERE person_key = d.identifier_key)"
                  " FROM discharge d WHERE id = ? FOR UPDATE",
                  VALUES(as_text(id.text)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    g_autoptr(GBytes) sealed = sql_take_bytes(row);
    discharge->is_stored = sql_take_bool(row);
    discharge->names_patient = sql_take_bool(row);
    discharge->forgotten = sql_take_bool(row);
    discharge->put_at = sql_take_int(row);
    if (sql_take_bool(row)) {
        discharge->forgotten = true;
        return update(store, task, FORGOTTEN_DISCHARGE, NULL, error);
    }
    discharge->event = clinical_events_open(store, &id, sealed);
    return true;
}

bool discharges_note_put_begun(Store *store, const ClinicalTask *task, GError **error)
{
    return update(store, task, "put_at = ?", VALUES(as_time(instant_now())), error);
}

bool discharges_note_stored(Store *store, const ClinicalTask *task, GError **error)
{
    log_state(store, task, "stored", NULL);
    return update(store, task,
                  "stored_at = COALESCE(stored_at, ?), removed_at = NULL, problem = NULL",
                  VALUES(as_time(instant_now())), error);
}

bool discharges_note_removed(Store *store, const ClinicalTask *task, GError **error)
{
    log_state(store, task, "deleted", NULL);
    return update(store, task, "removed_at = ?, problem = NULL", VALUES(as_time(instant_now())),
                  error);
}

bool discharges_note_patient(Store *store, const ClinicalTask *task, const char *identifier,
                             GError **error)
{
    int64_t key = lookup_key_of_identifier(store, task->tenant_id, identifier);
    return update(store, task, "identifier_key = ?, problem = NULL", VALUES(as_int_or_null(key)),
                  error);
}

bool discharges_note_problem(Store *store, const ClinicalTask *task, const char *problem,
                             GError **error)
{
    log_state(store, task, "waiting", problem);
    return update(store, task, "problem = LEFT(?, 200)", VALUES(as_text(problem)), error);
}

bool discharges_schedule_removals(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql,
                   "INSERT INTO task (tenant_id, kind, subject, publish_at)"
                   " SELECT tenant_id, ?, subject, ? " TO_REMOVE
                   " ON DUPLICATE KEY UPDATE publish_at = VALUES(publish_at)",
                   VALUES(as_int(TASK_DISCHARGE), as_time(instant_now()), as_text(tenant_id)),
                   error);
}

bool discharges_count_removals(Store *store, const char *tenant_id, int64_t *count, GError **error)
{
    return sql_query_int(store->sql, "SELECT count(*) " TO_REMOVE, VALUES(as_text(tenant_id)),
                         count, error);
}

bool discharges_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                     GError **error)
{
    g_autoptr(GString) query = g_string_new(
        "SELECT subject, tenant_id, CASE WHEN removed_at IS NOT NULL THEN 'deleted'"
        " WHEN forgotten THEN 'deleting' WHEN stored_at IS NULL THEN 'storing' ELSE 'stored' END,"
        " received_at, stored_at, removed_at, problem FROM discharge");
    sql_append_given(store->sql, query, " WHERE tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY received_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    return sql_list(store->sql, query->str,
                    FIELDS(TEXT_COLUMN("encounterId"), TEXT_COLUMN("tenantId"),
                           TEXT_COLUMN("state"), TIME_COLUMN("receivedAt"), TIME_COLUMN("storedAt"),
                           TIME_COLUMN("deletedAt"), TEXT_COLUMN("problem")),
                    sink, error);
}
