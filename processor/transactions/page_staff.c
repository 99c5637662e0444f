#include "processor/transactions/page_staff.h"

#include "processor/store/alerts.h"
#include "processor/store/catalogue.h"
#include "processor/store/clinical_tasks.h"
#include "processor/store/lookup_key.h"

#include <string.h>

/* How long after its time the database's deadline steps in for the broker's. */
#define SWEEP_GRACE (3 * SECOND)
#define FIRST_BACKUP_RETRY (2 * SECOND)
#define LONGEST_BACKUP_RETRY MINUTE
#define BACKUP_GIVEN_UP DAY

static const Metric ESCALATIONS = {"escalations_total", "Alerts that went to the backup."};

void alerting_init(void)
{
    metrics_add(metrics_of_process(), &ESCALATIONS, NULL, 0);
}

static ClinicalTask escalation_of(const ClinicalTask *task)
{
    return clinical_task_make(TASK_ESCALATE, task->tenant_id, task->subject);
}

static bool begin_page(Store *store, Alerting *alerting, Alert *alert, const ClinicalEvent *event,
                       GError **error)
{
    const ClinicalTask *task = &alerting->task;
    const Tenant *tenant = catalogue_tenant(store, task->tenant_id, NULL);
    bool to_backup = task->kind == TASK_ESCALATE;
    Instant now = instant_now();
    StaffContact to = roster_find(to_backup ? tenant->backup : tenant->attending, event->location,
                                  tenant->region.text);
    g_autofree char *link = alerts_link(store, &alert->id);
    Id id = to_backup ? alert_other_page_id(&alert->id) : alert->id;
    alerting->page =
        page_new(store, task, &id, to, alert_text(tenant, alert, event, link, now), error);
    if (alerting->page == NULL)
        return false;

    alert->call_ends_at = now + alerting->page->longest;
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
           clinical_tasks_schedule(store, &escalation, alert->call_ends_at, error);
}

static bool escalate(Store *store, Alerting *alerting, Alert *alert, const ClinicalEvent *event,
                     GError **error)
{
    Instant now = instant_now();
    if (alert_may_escalate(alert, now)) {
        alert->state = ALERT_ESCALATED;
        alert->escalated_at = now;
        alert->page = alert->page == PAGE_SENDING ? PAGE_UNKNOWN : alert->page;
        metrics_add(store->counts, &ESCALATIONS, NULL, 1);
        return begin_page(store, alerting, alert, event, error);
    }
    if (alert->state == ALERT_OPEN ||
        (alert->backup_page == PAGE_SENDING && now < alert->call_ends_at))
        return true;
    if (alert->backup_page == PAGE_FAILED && now - alert->escalated_at < BACKUP_GIVEN_UP)
        return begin_page(store, alerting, alert, event, error);
    if (alert->backup_page != PAGE_SENDING)
        return clinical_tasks_finish(store, &alerting->task, error);
    alert->backup_page = PAGE_UNKNOWN;
    return alerts_save(store, &alerting->task, alert, error) &&
           clinical_tasks_finish(store, &alerting->task, error);
}

bool alerting_begin(Store *store, void *context, GError **error)
{
    Alerting *alerting = context;
    const ClinicalTask *task = &alerting->task;
    Alert alert;
    g_autoptr(ClinicalEvent) event = NULL;
    g_clear_pointer(&alerting->page, page_free);
    if (!alerts_lock(store, task, &alert, &event, error))
        return false;
    if (event == NULL || alert.state == ALERT_ACKNOWLEDGED ||
        catalogue_tenant(store, task->tenant_id, NULL) == NULL)
        return clinical_tasks_finish(store, task, error);
    if (task->kind == TASK_ESCALATE)
        return escalate(store, alerting, &alert, event, error);
    return clinical_tasks_finish(store, task, error) &&
           (alert.page != PAGE_NONE || begin_page(store, alerting, &alert, event, error));
}

bool alerting_end(Store *store, void *context, GError **error)
{
    Page *page = context;
    ClinicalTask escalation = escalation_of(&page->task);
    Alert alert;
    if (!alerts_lock(store, &page->task, &alert, NULL, error))
        return false;
    bool to_backup = page->task.kind == TASK_ESCALATE;
    PageState *state = to_backup ? &alert.backup_page : &alert.page;
    if (*state != PAGE_SENDING)
        return true;
    *state = page->state;
    if (!alerts_save(store, &page->task, &alert, error) || !page_record(store, page, error))
        return false;

    Instant now = instant_now();
    if (!to_backup)
        return clinical_tasks_schedule(
            store, &escalation, *state == PAGE_SENT ? alert.escalate_at + SWEEP_GRACE : now, error);
    if (*state != PAGE_FAILED)
        return clinical_tasks_finish(store, &escalation, error);
    Duration wait = CLAMP(now - alert.escalated_at, FIRST_BACKUP_RETRY, LONGEST_BACKUP_RETRY);
    return clinical_tasks_schedule(store, &escalation, now + wait, error);
}
