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
#include "processor/transactions/clinical/report_finding.h"
#include "processor/transactions/clinical/summarise_discharge.h"
#include "processor/transactions/site/import_sync_file.h"

#define PREFETCH 10
#define TICK (200 * MILLISECOND)

/* Does one step of it. True if there is another. */
typedef bool Step(Store *store, const ClinicalTask *task);

static bool ask_storage(const CentreConfig *config, const char *key, SummaryWork *work,
                        GError **error)
{
    if (work->step == SUMMARY_PUT)
        return s3_put(config, key, work->text, error);
    return work->step == SUMMARY_DELETE ? s3_delete(config, key, error)
                                        : s3_get(config, key, &work->text, error);
}

static bool settle_summary(Store *store, const ClinicalTask *task)
{
    g_auto(SummaryWork) work = {0};
    if (!STORE_TRY(store, summarise_discharge_begin, task, &work) || work.step == SUMMARY_DONE)
        return false;
    g_autofree char *key = summary_key(task->tenant_id, task->subject);
    g_autoptr(GError) error = NULL;
    const char *problem = ask_storage(store->config, key, &work, &error) ? NULL : error->message;
    if (!STORE_TRY(store, summarise_discharge_end, task, &work, problem))
        LOG_WARNING("discharge.unrecorded", {"tenant", as_text(task->tenant_id)});
    return false;
}

static bool report_finding(Store *store, const ClinicalTask *task)
{
    g_autoptr(Page) page = NULL;
    int64_t try_number = 0;
    if (!STORE_TRY(store, report_finding_begin, task, &page, &try_number) || page == NULL)
        return false;
    page_send(page);
    /* Nobody else knows that it did not go, so this waits for a database that is down. */
    bool recorded = false;
    while (!(recorded = STORE_TRY(store, report_finding_end, page, try_number)) &&
           page->state == PAGE_FAILED && !stop_requested())
        g_usleep(TICK);
    if (!recorded || page->state != PAGE_SENT)
        LOG_WARNING("finding.sent", {"id", as_text(task->subject)},
                    {"outcome", as_text(page_state_name(page->state))});
    return false;
}

static bool apply_batch(Store *store, const ClinicalTask *task)
{
    bool more = false;
    return STORE_TRY(store, import_sync_file_part, task, &more) && more;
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
    return run("discharge", (TaskConsumer){context, TASK_DISCHARGE, settle_summary});
}

void *reporting_run(void *context)
{
    return run("reconciliation", (TaskConsumer){context, TASK_FINDING, report_finding});
}

void *syncing_run(void *context)
{
    return run("sync", (TaskConsumer){context, TASK_SYNC, apply_batch});
}
