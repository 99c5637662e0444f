/* The API's calls for the clinical workflows. */
#include "processor/web/api_call.h"

#include "processor/store/alerts.h"
#include "processor/store/audit.h"
#include "processor/store/findings.h"
#include "processor/transactions/acknowledge.h"
#include "processor/transactions/import_sync_file.h"
#include "processor/transactions/take_clinical_event.h"

bool api_alerts(ApiCall *call, GError **error)
{
    return alerts_list(call->store, call->tenant_id, false, API_ROW_LIMIT,
                       json_put_rows(call->answer, "rows"), error) &&
           audit_note_look(call->store, "view alerts", call->tenant_id, NULL, error);
}

bool api_acknowledge(ApiCall *call, GError **error)
{
    g_autofree char *id = api_read_member(call, "alertId", error);
    return id != NULL && acknowledge_by_id(call->store, id, call->tenant_id, error);
}

bool api_findings(ApiCall *call, GError **error)
{
    return findings_list(call->store, call->tenant_id, false, API_ROW_LIMIT,
                         json_put_rows(call->answer, "rows"), error);
}

bool api_raise(ApiCall *call, GError **error)
{
    g_autoptr(ClinicalEvent) event =
        clinical_event_parse(call->request->body, call->tenant_id, CLINICAL_NONE, error);
    json_put(call->answer, "accepted", as_int(1));
    return event != NULL &&
           tenant_check_workflow(call->tenant, clinical_workflow(event->type), error) &&
           take_clinical_event(call->store, call->tenant, event, error);
}

bool api_import(ApiCall *call, GError **error)
{
    Imported imported;
    if (call->request->upload == NULL)
        return fail(error, ERROR_UNAVAILABLE, "the token could not be checked as the upload began");
    if (!import_sync_file(call->store, call->request->upload, call->tenant_id, &imported, error))
        return false;
    json_put(call->answer, "batchId", as_text(imported.task.subject));
    json_put(call->answer, "events", as_int(imported.events));
    json_put(call->answer, "new", as_bool(imported.is_new));
    return true;
}
