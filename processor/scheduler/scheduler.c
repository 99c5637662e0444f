/* Turns due messages into jobs. Any number may run: each takes only rows that no other has locked.
 */
#include "processor/scheduler/scheduler.h"

#include "common/base/stop.h"
#include "processor/queues/job.h"
#include "processor/queues/topology.h"
#include "processor/store/sending/due.h"
#include "processor/transactions/sending/queue_jobs.h"
#include "processor/transactions/sending/unpark.h"

#define TICK (150 * MILLISECOND)
#define BUSY_TICK (20 * MILLISECOND)
#define SWEEP_INTERVAL SECOND

typedef struct {
    const CentreConfig *config;
    Store *store;
    BrokerLink link;
    GArray *jobs;
    Instant sweep_at;
} Scheduler;

/* False if the broker failed. A failure of the database just leaves nothing to publish. */
static bool queue(Scheduler *scheduler, JobSource *take, const char *name, GError **error)
{
    if (!STORE_TRY(scheduler->store, take, scheduler->jobs))
        g_array_set_size(scheduler->jobs, 0);
    return send_jobs_publish(scheduler->link.broker, name, scheduler->jobs, error);
}

static bool sweep(Scheduler *scheduler, GError **error)
{
    const CentreConfig *config = scheduler->config;
    if (instant_monotonic() < scheduler->sweep_at)
        return true;
    scheduler->sweep_at = instant_monotonic() + SWEEP_INTERVAL;
    if (!STORE_TRY(scheduler->store, unpark))
        return true;
    int64_t depth = 0;
    if (!broker_queue_depth(scheduler->link.broker, config->notification_queue, &depth, error) ||
        (depth == 0 && !queue(scheduler, queue_jobs_lost, config->notification_queue, error)) ||
        !queue(scheduler, queue_jobs_by_hand, config->notification_queue, error) ||
        !queue(scheduler, queue_jobs_dead, config->notification_dlq, error))
        return false;
    /* If this fails they are published again, and `dlq` goes by the database anyway. */
    if (scheduler->jobs->len > 0 &&
        !STORE_TRY(scheduler->store, due_mark_dead_letters_published, scheduler->jobs))
        g_array_set_size(scheduler->jobs, 0);
    return true;
}

static Duration take_turn(Scheduler *scheduler)
{
    if (!store_is_up(scheduler->store) || !broker_link_connect(&scheduler->link) ||
        broker_blocked(scheduler->link.broker) != NULL)
        return TICK;
    g_autoptr(GError) error = NULL;
    if (!sweep(scheduler, &error) ||
        !queue(scheduler, queue_jobs_due, scheduler->config->notification_queue, &error)) {
        broker_link_fail(&scheduler->link, error);
        return TICK;
    }
    return scheduler->jobs->len > 0 ? BUSY_TICK : TICK;
}

void *scheduler_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "scheduler");
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(SendJob));
    Scheduler scheduler = {
        .config = config,
        .store = store,
        .link = topology_link(config, &config->internal, "scheduler", topology_declare_internal),
        .jobs = jobs,
    };
    while (!stop_requested())
        broker_link_pump(&scheduler.link, take_turn(&scheduler));
    broker_link_clear(&scheduler.link);
    return NULL;
}
