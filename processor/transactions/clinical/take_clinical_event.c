#include "processor/transactions/clinical/take_clinical_event.h"

#include "processor/store/clinical/clinical_events.h"
#include "processor/store/clinical/clinical_tasks.h"

bool take_clinical_event(Store *store, const Tenant *tenant, const ClinicalEvent *event,
                         GError **error)
{
    if (event->type == CLINICAL_ORDER_PENDING || event->type == CLINICAL_ORDER_CLOSED)
        return clinical_events_note_order(store, tenant, event, error);
    TaskKind kind = event->type == CLINICAL_CRITICAL_RESULT ? TASK_PAGE : TASK_DISCHARGE;
    ClinicalTask task = clinical_task_make(kind, tenant->id, event->id);
    bool is_new = false;
    return clinical_events_add(store, tenant, event, &task, &is_new, error) &&
           (!is_new || clinical_tasks_schedule(store, &task, instant_now(), error));
}
