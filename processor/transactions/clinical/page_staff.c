#include "processor/transactions/clinical/page_staff.h"

#include "common/base/text.h"
#include "processor/store/clinical/alerts.h"
#include "processor/store/clinical/clinical_tasks.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/clinical/acknowledge.h"

static const Metric ESCALATIONS = {"escalations_total", "Alerts that went to the backup."};

void page_staff_init(void)
{
    metrics_add(metrics_of_process(), &ESCALATIONS, NULL, 0);
}

static ClinicalTask escalation_of(const ClinicalTask *task)
{
    return clinical_task_make(TASK_ESCALATE, task->tenant_id, task->subject);
}

static bool begin_page(Store *store, const ClinicalTask *task, Alert *alert,
                       const ClinicalEvent *event, Page **page, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, task->tenant_id, NULL);
    bool to_backup = task->kind == TASK_ESCALATE;
    Instant now = instant_now();
    StaffContact to = roster_find(to_backup ? tenant->backup : tenant->attending, event->location,
                                  tenant->region.text);
    g_autofree char *link = acknowledge_link(store, &alert->id);
    Id id = to_backup ? alert_other_page_id(&alert->id) : alert->id;
    *page = page_new(store, task, &id, to, alert_text(tenant, alert, event, link, now), error);
    if (*page == NULL)
        return false;

    alert->attempt_ends_at = now + (*page)->longest;
    if (to_backup) {
        alert->backup_page = PAGE_SENDING;
        alert->backup_key = lookup_key_of_phone(store, to.phone.text);
    } else {
        alert->page = PAGE_SENDING;
        alert->attending_key = lookup_key_of_phone(store, to.phone.text);
        alert->timeout_at = now + store->config->paging_timeout;
        alert->escalate_at = alert->timeout_at + store->config->escalation_delay;
    }
    ClinicalTask escalation = escalation_of(task);
    return alerts_save(store, task, alert, error) &&
           clinical_tasks_schedule(store, &escalation, alert->attempt_ends_at, error);
}

static bool escalate(Store *store, const ClinicalTask *task, Alert *alert,
                     const ClinicalEvent *event, Page **page, GError **error)
{
    Instant now = instant_now();
    switch (alert_escalation(alert, now)) {
    case ESCALATION_NOT_YET:
        return true;
    case ESCALATION_BEGIN:
        alert->state = ALERT_ESCALATED;
        alert->escalated_at = now;
        alert->page = alert->page == PAGE_SENDING ? PAGE_UNKNOWN : alert->page;
        metrics_add(store->counts, &ESCALATIONS, NULL, 1);
        return begin_page(store, task, alert, event, page, error);
    case ESCALATION_AGAIN:
        return begin_page(store, task, alert, event, page, error);
    case ESCALATION_LOST:
        alert->backup_page = PAGE_UNKNOWN;
        return alerts_save(store, task, alert, error) && clinical_tasks_finish(store, task, error);
    default:
        return clinical_tasks_finish(store, task, error);
    }
}

bool page_staff_begin(Store *store, const ClinicalTask *task, Page **page, GError **error)
{
    Alert alert;
    g_autoptr(ClinicalEvent) event = NULL;
    g_clear_pointer(page, page_free);
    if (!alerts_lock(store, task, &alert, &event, error))
        return false;
    if (event == NULL || alert.state == ALERT_ACKNOWLEDGED ||
        catalogue_tenant(store, task->tenant_id, NULL) == NULL)
        return clinical_tasks_finish(store, task, error);
    if (task->kind == TASK_ESCALATE)
        return escalate(store, task, &alert, event, page, error);
    return clinical_tasks_finish(store, task, error) &&
           (alert.page != PAGE_NONE || begin_page(store, task, &alert, event, page, error));
}

bool page_staff_end(Store *store, const Page *page, GError **error)
{
    ClinicalTask escalation = escalation_of(&page->task);
    Alert alert;
    if (!page_report(store, page, error) || !alerts_lock(store, &page->task, &alert, NULL, error))
        return false;
    bool to_backup = page->task.kind == TASK_ESCALATE;
    PageState *state = to_backup ? &alert.backup_page : &alert.page;
    if (*state != PAGE_SENDING)
        return true;
    *state = page->state;
    if (!alerts_save(store, &page->task, &alert, error) || !page_record(store, page, error))
        return false;

    Instant next = alert_next_escalation(&alert, to_backup, instant_now());
    if (next == NEVER)
        return clinical_tasks_finish(store, &escalation, error);
    return clinical_tasks_schedule(store, &escalation, next, error);
}

bool page_staff_undelivered(Store *store, const Id *id, GError **error)
{
    g_autoptr(GArray) found = alerts_find_by_page(store, id, error);
    if (found == NULL || found->len == 0)
        return found != NULL;
    const ClinicalTask *task = &g_array_index(found, ClinicalTask, 0);
    Alert alert;
    if (!alerts_lock(store, task, &alert, NULL, error))
        return false;

    Instant now = instant_now();
    if (text_equal(alert.id.text, id->text)) {
        alert.page = PAGE_FAILED;
        return alerts_save(store, task, &alert, error) &&
               (alert.state != ALERT_OPEN || clinical_tasks_schedule(store, task, now, error));
    }
    /* Each try at a phone that is off costs a text, so the wait doubles. */
    alert.backup_page = PAGE_FAILED;
    return alerts_save(store, task, &alert, error) &&
           clinical_tasks_schedule(store, task, 2 * now - alert.escalated_at, error);
}
