/*
 * The consumers that do one task at a time: discharge summaries, findings and sync batches. Each
 * has a thread, so that storage being down delays nothing else. A task that fails is acknowledged
 * all the same, since its row has it published again, with backoff.
 */
#include "common/base/stop.h"
#include "processor/clinical/clinical.h"
#include "processor/clinical/s3.h"
#include "processor/queues/topology.h"
#include "processor/rules/clinical/summary.h"
#include "processor/store/catalogue.h"
#include "processor/store/discharges.h"
#include "processor/store/sync_batches.h"
#include "processor/transactions/page.h"
#include "processor/transactions/reconcile.h"

#define PREFETCH 10
#define TICK (200 * MILLISECOND)

/* Does one step of it. True if there is another. */
typedef bool Step(Store *store, const ClinicalTask *task);

static bool store_summary(Store *store, const ClinicalTask *task)
{
    Discharging discharging = {.task = *task};
    if (store_try(store, discharges_compose, &discharging) && discharging.summary != NULL) {
        g_autofree char *key = summary_key(task->tenant_id, task->subject);
        g_autoptr(GError) error = NULL;
        if (!s3_put(store->config, key, discharging.summary, &error))
            discharging.problem = error->message;
        if (!store_try(store, discharges_note_outcome, &discharging))
            LOG_WARNING("discharge.unrecorded", {"tenant", as_text(task->tenant_id)});
    }
    g_free(discharging.summary);
    return false;
}

typedef struct {
    const ClinicalTask *task;
    Page *page;
} Reporting;

static bool begin_report(Store *store, void *context, GError **error)
{
    Reporting *reporting = context;
    const ClinicalTask *task = reporting->task;
    const Tenant *tenant = catalogue_tenant(store, task->tenant_id, NULL);
    g_autofree char *words = NULL;
    g_clear_pointer(&reporting->page, page_free);
    if (!reconciliation_report(store, task, &words, error))
        return false;
    if (words == NULL || tenant == NULL || tenant->findings_contact == NULL)
        return true;

    Id id = clinical_task_row_id(task);
    reporting->page = page_new(
        store, task, &id, roster_find(tenant->findings_contact, NULL, tenant->region.text),
        g_strdup_printf("Safety finding at %s: %s", tenant_display_name(tenant), words), error);
    return reporting->page != NULL;
}

static bool report_finding(Store *store, const ClinicalTask *task)
{
    Reporting reporting = {.task = task};
    bool begun = store_try(store, begin_report, &reporting);
    g_autoptr(Page) page = reporting.page;
    if (!begun || page == NULL)
        return false;
    page_send(page);
    if (!store_try(store, page_record, page) || page->state != PAGE_SENT)
        LOG_WARNING("finding.sent", {"id", as_text(task->subject)},
                    {"outcome", as_text(page_state_name(page->state))});
    return false;
}

static bool apply_batch(Store *store, const ClinicalTask *task)
{
    Applying applying = {.task = *task};
    return store_try(store, sync_batches_apply_part, &applying) && applying.more;
}

typedef struct {
    const CentreConfig *config;
    TaskKind kind;
    Step *step;
} TaskConsumer;

static bool greet(Broker *broker, const void *context, GError **error)
{
    const TaskConsumer *consumer = context;
    return topology_declare_clinical(broker, consumer->config, error) &&
           broker_consume(broker, consumer->config->task_queues[consumer->kind], PREFETCH, error);
}

static bool carry_out(const TaskConsumer *consumer, Store *store, Broker *broker,
                      const Delivery *delivery, GError **error)
{
    ClinicalTask task;
    if (!clinical_task_parse(delivery->body, consumer->kind, &task, NULL))
        return broker_reject(broker, delivery->tag, error);
    while (consumer->step(store, &task) && !stop_requested())
        if (!broker_pump(broker, 0, error))
            return false;
    return broker_ack(broker, delivery->tag, error);
}

static void *run(const char *name, TaskConsumer consumer)
{
    g_autoptr(Store) store = store_for_role(consumer.config, name);
    g_auto(BrokerLink) link =
        topology_link(consumer.config, &consumer.config->internal, name, greet);
    link.context = &consumer;
    while (!stop_requested()) {
        bool ready = store_is_up(store) && broker_link_connect(&link);
        g_autoptr(Delivery) delivery = ready ? broker_take(link.broker) : NULL;
        g_autoptr(GError) error = NULL;
        if (delivery != NULL && !carry_out(&consumer, store, link.broker, delivery, &error))
            broker_link_fail(&link, error);
        broker_link_pump(&link, delivery != NULL ? 0 : TICK);
    }
    return NULL;
}

void *discharging_run(void *context)
{
    return run("discharge", (TaskConsumer){context, TASK_DISCHARGE, store_summary});
}

void *reporting_run(void *context)
{
    return run("reconciliation", (TaskConsumer){context, TASK_FINDING, report_finding});
}

void *syncing_run(void *context)
{
    return run("sync", (TaskConsumer){context, TASK_SYNC, apply_batch});
}
