#include "processor/store/discharges.h"

#include "common/base/text.h"
#include "processor/rules/clinical/summary.h"
#include "processor/store/appointments.h"
#include "processor/store/catalogue.h"
#include "processor/store/clinical_events.h"
#include "processor/store/clinical_tasks.h"
#include "processor/store/search.h"

static bool compose(Store *store, const Tenant *tenant, const ClinicalEvent *event, char **summary,
                    GError **error)
{
    const Search search = {
        .tenant_id = tenant->id,
        .patient = event->patient_uuid != NULL ? event->patient_uuid : event->patient_identifier,
        .since = zone_resolve(tenant->zone, event->timestamp),
    };
    g_autoptr(GPtrArray) ids =
        search.patient != NULL ? search_appointment_ids(store, &search, error) : g_ptr_array_new();
    g_autoptr(Appointments) appointments =
        ids != NULL ? appointments_read(store, ids, error) : NULL;
    if (appointments == NULL)
        return false;

    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    for (guint i = 0; i < ids->len; i++) {
        Id id = id_from_text(ids->pdata[i]);
        if (appointments_find(appointments, &id) != NULL)
            g_ptr_array_add(in_order, appointments_find(appointments, &id));
    }
    *summary = summary_text(tenant, event, in_order);
    return true;
}

bool discharges_compose(Store *store, void *context, GError **error)
{
    Discharging *discharging = context;
    Id id = clinical_task_row_id(&discharging->task);
    text_replace(&discharging->summary, NULL);
    g_autoptr(SqlRows) row = sql_query(
        store->sql, "SELECT sealed_event FROM discharge WHERE id = ? AND stored_at IS NULL",
        VALUES(as_text(id.text)), error);
    if (row == NULL)
        return false;
    g_autoptr(GBytes) sealed = sql_next(row) ? sql_take_bytes(row) : NULL;
    g_autoptr(ClinicalEvent) event = clinical_events_open(store, &id, sealed);
    const Tenant *tenant = catalogue_tenant(store, discharging->task.tenant_id, NULL);
    if (event == NULL || tenant == NULL)
        return clinical_tasks_finish(store, &discharging->task, error);
    return compose(store, tenant, event, &discharging->summary, error);
}

bool discharges_note_outcome(Store *store, void *context, GError **error)
{
    const Discharging *discharging = context;
    const ClinicalTask *task = &discharging->task;
    Id id = clinical_task_row_id(task);
    bool stored = discharging->problem == NULL;
    STORE_LOG(store, stored ? "info" : "warning", "discharge", {"id", as_text(id.text)},
              {"tenant", as_text(task->tenant_id)},
              {"state", as_text(stored ? "stored" : "waiting")},
              {"problem", as_text(discharging->problem)});
    return sql_run(
               store->sql,
               "UPDATE discharge SET stored_at = ?, problem = ? WHERE id = ? AND stored_at IS NULL",
               VALUES(as_time(stored ? instant_now() : NEVER), as_text(discharging->problem),
                      as_text(id.text)),
               error) &&
           (!stored || clinical_tasks_finish(store, task, error));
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
