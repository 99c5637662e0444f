/* Publishes the tasks that are due, and reconciles on a schedule. */
#include "common/base/stop.h"
#include "processor/clinical/clinical.h"
#include "processor/queues/topology.h"
#include "processor/store/clinical/clinical_tasks.h"
#include "processor/transactions/clinical/reconcile.h"

#define TICK (200 * MILLISECOND)

static bool publish_due(Store *store, Broker *broker, GError **error)
{
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(ClinicalTask));
    if (broker_blocked(broker) != NULL || !STORE_TRY(store, clinical_tasks_take_due, tasks))
        return true;
    for (guint i = 0; i < tasks->len; i++) {
        const ClinicalTask *task = &g_array_index(tasks, ClinicalTask, i);
        g_autoptr(GBytes) body = clinical_task_format(task);
        if (!broker_publish(broker, store->config->clinical_exchange,
                            clinical_task_routing_key(task->kind), body, 0, error))
            return false;
    }
    return broker_flush(broker, error);
}

void *dispatch_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "dispatch");
    g_auto(BrokerLink) link =
        topology_link(config, &config->internal, "dispatch", topology_declare_clinical);
    Instant reconcile_at = NEVER;
    while (!stop_requested()) {
        g_autoptr(GError) error = NULL;
        if (store_is_up(store) && broker_link_connect(&link) &&
            !publish_due(store, link.broker, &error))
            broker_link_fail(&link, error);
        if (instant_monotonic() >= reconcile_at && STORE_TRY(store, reconcile))
            reconcile_at = instant_monotonic() + config->reconcile_interval;
        broker_link_pump(&link, TICK);
    }
    return NULL;
}
