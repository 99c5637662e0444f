/* The API's routes for the clinical workflows. */
#include "processor/web/api_request.h"

#include "processor/store/clinical/alerts.h"
#include "processor/store/clinical/findings.h"
#include "processor/store/site/rejected.h"
#include "processor/transactions/clinical/take_clinical_event.h"
#include "processor/transactions/site/import_sync_file.h"

#define REFUSED_SHOWN 50

bool api_alerts(ApiRequest *api, GError **error)
{
    const RejectedFilter filter = {.tenant_id = api->tenant_id,
                                   .limit = REFUSED_SHOWN,
                                   .critical_only = true,
                                   .newest_first = true};
    RowSink refused = json_put_rows(api->answer, "refused");
    return alerts_list(api->store, api->tenant_id, api_query_is(api, "all", "true"), API_ROW_LIMIT,
                       api_rows(api, "state", 0), error) &&
           rejected_list(api->store, filter, rejected_give_row, &refused, error) &&
           api_note_look(api, "view alerts", NULL, error);
}

bool api_findings(ApiRequest *api, GError **error)
{
    return findings_list(api->store, api->tenant_id, false, API_ROW_LIMIT, api_rows(api, "kind", 0),
                         error);
}

bool api_raise(ApiRequest *api, GError **error)
{
    g_autoptr(ClinicalEvent) event =
        clinical_event_parse(api->request->body, api->tenant_id, CLINICAL_NONE, error);
    json_put(api->answer, "accepted", as_int(1));
    return event != NULL &&
           tenant_check_workflow(api->tenant, clinical_workflow(event->type), error) &&
           take_clinical_event(api->store, api->tenant, event, error);
}

bool api_import(ApiRequest *api, GError **error)
{
    Imported imported;
    if (api->request->upload == NULL)
        return fail(error, ERROR_UNAVAILABLE, "the token could not be checked as the upload began");
    if (!import_sync_file(api->store, api->request->upload, api->tenant_id, &imported, error))
        return false;
    json_put(api->answer, "batchId", as_text(imported.task.subject));
    json_put(api->answer, "events", as_int(imported.events));
    json_put(api->answer, "new", as_bool(imported.is_new));
    return true;
}
