#include "processor/transactions/clinical/summarise_discharge.h"

#include "common/base/text.h"
#include "processor/rules/clinical/summary.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/clinical/clinical_tasks.h"
#include "processor/store/clinical/discharges.h"
#include "processor/store/tenant/catalogue.h"

/* Far longer than a request may take, since storage can still finish one that was given up. */
#define LONGEST_PUT MINUTE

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

void summary_work_clear(SummaryWork *work)
{
    g_free(work->text);
    *work = (SummaryWork){0};
}

static SummaryStep step_for(const Discharge *discharge)
{
    if (discharge->forgotten)
        return SUMMARY_DELETE;
    if (!discharge->is_stored)
        return discharge->event != NULL ? SUMMARY_PUT : SUMMARY_DONE;
    return discharge->event == NULL && !discharge->names_patient ? SUMMARY_READ : SUMMARY_DONE;
}

bool summarise_discharge_begin(Store *store, const ClinicalTask *task, SummaryWork *work,
                               GError **error)
{
    summary_work_clear(work);
    g_auto(Discharge) discharge = {0};
    const Tenant *tenant = catalogue_tenant(store, task->tenant_id, NULL);
    if (!discharges_lock(store, task, &discharge, error))
        return false;
    work->step = tenant != NULL ? step_for(&discharge) : SUMMARY_DONE;
    work->began_at = instant_now();
    if (work->step == SUMMARY_DONE)
        return clinical_tasks_finish(store, task, error);
    return work->step != SUMMARY_PUT ||
           (compose(store, tenant, discharge.event, &work->text, error) &&
            discharges_note_put_begun(store, task, error));
}

static bool note_success(Store *store, const ClinicalTask *task, const SummaryWork *work,
                         GError **error)
{
    if (work->step == SUMMARY_PUT)
        return discharges_note_stored(store, task, error);
    if (work->step == SUMMARY_DELETE)
        return discharges_note_removed(store, task, error);
    g_autofree char *identifier = work->text != NULL ? summary_identifier(work->text) : NULL;
    return discharges_note_patient(store, task, identifier, error);
}

bool summarise_discharge_end(Store *store, const ClinicalTask *task, const SummaryWork *work,
                             const char *problem, GError **error)
{
    if (problem != NULL)
        return discharges_note_problem(store, task, problem, error);
    g_auto(Discharge) discharge = {0};
    if (!note_success(store, task, work, error) || !discharges_lock(store, task, &discharge, error))
        return false;
    if (discharge.forgotten && work->step != SUMMARY_DELETE)
        return clinical_tasks_schedule(store, task, instant_now(), error);
    /* A writer that has crashed will never say whether its summary arrived after the deletion. */
    Instant settled_at = discharge.put_at + LONGEST_PUT;
    if (discharge.forgotten && work->began_at < settled_at)
        return clinical_tasks_schedule(store, task, settled_at, error);
    return clinical_tasks_finish(store, task, error);
}
