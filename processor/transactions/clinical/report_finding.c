#include "processor/transactions/clinical/report_finding.h"

#include "processor/store/clinical/clinical_tasks.h"
#include "processor/store/clinical/findings.h"
#include "processor/store/tenant/catalogue.h"

#define LONGEST_WAIT (5 * MINUTE)

bool report_finding_begin(Store *store, const ClinicalTask *task, Page **page, int64_t *try_number,
                          GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, task->tenant_id, NULL);
    FindingTry try = {0};
    g_clear_pointer(page, page_free);
    if (catalogue_set_aside(store, task->tenant_id) != NULL)
        return true;
    bool marked = findings_mark_reported(store, task, &try, error);
    g_autofree char *words = try.words;
    *try_number = try.number;
    if (!marked || !clinical_tasks_finish(store, task, error))
        return false;
    if (words == NULL || tenant == NULL || tenant->findings_contact == NULL)
        return true;

    Id id = clinical_task_row_id(task);
    *page = page_new(
        store, task, &id, roster_find(tenant->findings_contact, NULL, tenant->region.text),
        g_strdup_printf("Safety finding at %s: %s", tenant_display_name(tenant), words), error);
    return *page != NULL;
}

bool report_finding_end(Store *store, const Page *page, int64_t try_number, GError **error)
{
    if (!page_report(store, page, error) || !page_record(store, page, error))
        return false;
    if (page->state != PAGE_FAILED)
        return true;
    Duration wait = backoff_wait(store->config->retry_wait, LONGEST_WAIT, (int)MIN(try_number, 32),
                                 g_random_double());
    return findings_mark_unsent(store, &page->task, try_number, error) &&
           clinical_tasks_schedule(store, &page->task, instant_now() + wait, error);
}
