/* The API's calls for the clinical workflows. */
#include "processor/web/api_call.h"

#include "processor/store/alerts.h"
#include "processor/store/audit.h"
#include "processor/store/clinical_events.h"
#include "processor/store/sync_batches.h"
#include "processor/transactions/reconcile.h"

bool api_alerts(ApiCall *call, GError **error)
{
    return alerts_list(call->store, call->tenant_id, false, API_ROW_LIMIT,
                       json_put_rows(call->answer, "rows"), error) &&
           audit_note_look(call->store, "view alerts", call->tenant_id, NULL, error);
}

bool api_acknowledge(ApiCall *call, GError **error)
{
    g_autofree char *id = api_read_member(call, "alertId", error);
    return id != NULL &&
           alerts_acknowledge(call->store, &(Acknowledging){call->tenant_id, id}, error);
}

bool api_findings(ApiCall *call, GError **error)
{
    return reconciliation_list(call->store, call->tenant_id, false, API_ROW_LIMIT,
                               json_put_rows(call->answer, "rows"), error);
}

bool api_raise(ApiCall *call, GError **error)
{
    g_autoptr(ClinicalEvent) event =
        clinical_event_parse(call->request->body, call->tenant_id, CLINICAL_NONE, error);
    json_put(call->answer, "accepted", as_int(1));
    return event != NULL &&
           tenant_check_workflow(call->tenant, clinical_workflow(event->type), error) &&
           clinical_events_take(call->store, call->tenant, event, error);
}

bool api_import(ApiCall *call, GError **error)
{
    Importing importing = {.contents = call->request->body, .tenant_id = call->tenant_id};
    if (!sync_batches_import(call->store, &importing, error))
        return false;
    json_put(call->answer, "batchId", as_text(importing.task.subject));
    json_put(call->answer, "events", as_int(importing.events));
    json_put(call->answer, "new", as_bool(importing.is_new));
    return true;
}
