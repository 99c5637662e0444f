#include "processor/transactions/clinical/summarise_discharge.h"

#include "common/base/text.h"
#include "processor/rules/clinical/summary.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/clinical/clinical_tasks.h"
#include "processor/store/clinical/discharges.h"
#include "processor/store/tenant/catalogue.h"

static bool compose(Store *store, const Tenant *tenant, const ClinicalEvent *event, char **summary,
                    GError **error)
{
    const Search search = {
        .tenant_id = tenant->id,
        .patient = event->patient_uuid != NULL ? event->patient_uuid : event->patient_identifier,
        .since = zone_resolve(tenant->zone, event->timestamp),
        .limit = APPOINTMENT_BATCH,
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

bool summarise_discharge_begin(Store *store, const ClinicalTask *task, char **summary,
                               GError **error)
{
    text_replace(summary, NULL);
    g_autoptr(ClinicalEvent) event = NULL;
    if (!discharges_read_unstored(store, task, &event, error))
        return false;
    const Tenant *tenant = catalogue_tenant(store, task->tenant_id, NULL);
    if (event == NULL || tenant == NULL)
        return clinical_tasks_finish(store, task, error);
    return compose(store, tenant, event, summary, error);
}

bool summarise_discharge_end(Store *store, const ClinicalTask *task, const char *problem,
                             GError **error)
{
    return discharges_note_outcome(store, task, problem, error) &&
           (problem != NULL || clinical_tasks_finish(store, task, error));
}
