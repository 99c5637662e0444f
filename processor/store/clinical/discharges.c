#include "processor/store/clinical/discharges.h"

#include "processor/store/clinical/clinical_events.h"

bool discharges_read_unstored(Store *store, const ClinicalTask *task, ClinicalEvent **event,
                              GError **error)
{
    Id id = clinical_task_row_id(task);
    g_autoptr(SqlRows) row = sql_query(
        store->sql, "SELECT sealed_event FROM discharge WHERE id = ? AND stored_at IS NULL",
        VALUES(as_text(id.text)), error);
    if (row == NULL)
        return false;
    g_autoptr(GBytes) sealed = sql_next(row) ? sql_take_bytes(row) : NULL;
    *event = clinical_events_open(store, &id, sealed);
    return true;
}

bool discharges_note_outcome(Store *store, const ClinicalTask *task, const char *problem,
                             GError **error)
{
    Id id = clinical_task_row_id(task);
    bool stored = problem == NULL;
    STORE_LOG(store, stored ? "info" : "warning", "discharge", {"id", as_text(id.text)},
              {"tenant", as_text(task->tenant_id)},
              {"state", as_text(stored ? "stored" : "waiting")}, {"problem", as_text(problem)});
    return sql_run(
        store->sql,
        "UPDATE discharge SET stored_at = ?, problem = ? WHERE id = ? AND stored_at IS NULL",
        VALUES(as_time(stored ? instant_now() : NEVER), as_text(problem), as_text(id.text)), error);
}

bool discharges_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                     GError **error)
{
    g_autoptr(GString) query =
        g_string_new("SELECT subject, tenant_id, received_at, stored_at, problem FROM discharge");
    sql_append_given(store->sql, query, " WHERE tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY received_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    return sql_list(store->sql, query->str,
                    FIELDS(TEXT_COLUMN("encounterId"), TEXT_COLUMN("tenantId"),
                           TIME_COLUMN("receivedAt"), TIME_COLUMN("storedAt"),
                           TEXT_COLUMN("problem")),
                    sink, error);
}
