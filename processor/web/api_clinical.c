/* The API's calls for the clinical workflows. */
#include "processor/web/api_call.h"

#include "processor/store/clinical/alerts.h"
#include "processor/store/clinical/findings.h"
#include "processor/store/site/rejected.h"
#include "processor/transactions/clinical/acknowledge.h"
#include "processor/transactions/clinical/take_clinical_event.h"
#include "processor/transactions/site/import_sync_file.h"

#define REFUSED_SHOWN 50

bool api_alerts(ApiCall *call, GError **error)
{
    const RejectedFilter filter = {.tenant_id = call->tenant_id,
                                   .limit = REFUSED_SHOWN,
                                   .critical_only = true,
                                   .newest_first = true};
    RowSink refused = json_put_rows(call->answer, "refused");
    return alerts_list(call->store, call->tenant_id, api_query_is(call, "all", "true"),
                       API_ROW_LIMIT, api_rows(call, "state", 0), error) &&
           rejected_list(call->store, filter, rejected_give_row, &refused, error) &&
           api_note_look(call, "view alerts", NULL, error);
}

bool api_acknowledge(ApiCall *call, GError **error)
{
    g_autofree char *id = api_read_member(call, "alertId", error);
    return id != NULL && acknowledge_by_id(call->store, id, call->tenant_id, error);
}

bool api_reopen_alert(ApiCall *call, GError **error)
{
    g_autofree char *id = api_read_member(call, "alertId", error);
    return id != NULL && acknowledge_undo(call->store, id, call->tenant_id, error);
}

bool api_findings(ApiCall *call, GError **error)
{
    return findings_list(call->store, call->tenant_id, false, API_ROW_LIMIT,
                         api_rows(call, "kind", 0), error);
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
