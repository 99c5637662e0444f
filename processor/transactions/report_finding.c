#include "processor/transactions/report_finding.h"

#include "processor/store/catalogue.h"
#include "processor/store/clinical_tasks.h"
#include "processor/store/findings.h"

bool report_finding_begin(Store *store, const ClinicalTask *task, Page **page, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, task->tenant_id, NULL);
    g_autofree char *words = NULL;
    g_clear_pointer(page, page_free);
    if (!findings_mark_reported(store, task, &words, error) ||
        !clinical_tasks_finish(store, task, error))
        return false;
    if (words == NULL || tenant == NULL || tenant->findings_contact == NULL)
        return true;

    Id id = clinical_task_row_id(task);
    *page = page_new(
        store, task, &id, roster_find(tenant->findings_contact, NULL, tenant->region.text),
        g_strdup_printf("Safety finding at %s: %s", tenant_display_name(tenant), words), error);
    return *page != NULL;
}
