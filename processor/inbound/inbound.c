/*
 * Takes sites' events from the external broker into MariaDB, in batches, and acknowledges each
 * batch after its commit. A crash between the two delivers it again, and repeats change nothing.
 */
#include "processor/inbound/inbound.h"

#include "common/base/stop.h"
#include "common/base/text.h"
#include "processor/queues/arrival.h"
#include "processor/queues/topology.h"
#include "processor/store/sites.h"
#include "processor/transactions/ingest_storable.h"

#define BATCH_EVENTS 500
#define BATCH_BYTES ((size_t)4 * 1024 * 1024)
#define PREFETCH (2 * BATCH_EVENTS)
#define IDLE_WAIT (200 * MILLISECOND)
#define PROGRESS_INTERVAL SECOND

typedef struct {
    const CentreConfig *config;
    const char *queue;
    Store *store;
    BrokerLink link;
    GPtrArray *batch;
    uint64_t last_tag;
    bool caught_up;
    Instant progress_at;
} Inbound;

static bool greet(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    g_autofree char *dead = topology_dead_queue(config->inbound_queue);
    return topology_declare_external(broker, config, error) &&
           broker_consume(broker, config->inbound_queue, PREFETCH, error) &&
           broker_consume(broker, dead, BATCH_EVENTS, error);
}

static bool greet_for_clinical(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    return topology_declare_external(broker, config, error) &&
           broker_consume(broker, config->clinical_queue, PREFETCH, error);
}

static void fill_batch(Inbound *inbound)
{
    size_t bytes = 0;
    while (inbound->batch->len < BATCH_EVENTS && bytes < BATCH_BYTES) {
        g_autoptr(Delivery) delivery = broker_take(inbound->link.broker);
        if (delivery == NULL)
            return;
        Arrival *arrival = arrival_new(delivery->routing_key, delivery->body, instant_now());
        arrival->dead_lettered = !text_equal(delivery->queue, inbound->queue);
        g_ptr_array_add(inbound->batch, arrival);
        inbound->last_tag = delivery->tag;
        bytes += g_bytes_get_size(delivery->body);
    }
}

/* While the database is down the batch stays in hand, since giving it back would spend a delivery.
 */
static bool store_batch(Inbound *inbound)
{
    IngestMode mode = inbound->caught_up ? INGEST_CAUGHT_UP : INGEST_BEHIND;
    int64_t refused = 0;
    if (!STORE_TRY(inbound->store, ingest_storable, inbound->batch, mode, &refused)) {
        inbound->caught_up = false;
        return false;
    }
    g_ptr_array_set_size(inbound->batch, 0);
    g_autoptr(GError) error = NULL;
    if (!broker_ack_through(inbound->link.broker, inbound->last_tag, &error))
        broker_link_fail(&inbound->link, error);
    return true;
}

/* The queue is asked, because a standby is idle however far behind the active consumer is. */
static void note_progress(Inbound *inbound)
{
    if (inbound->link.broker == NULL || instant_monotonic() < inbound->progress_at)
        return;
    inbound->progress_at = instant_monotonic() + PROGRESS_INTERVAL;
    int64_t depth = 0;
    g_autoptr(GError) error = NULL;
    if (!broker_queue_depth(inbound->link.broker, inbound->config->inbound_queue, &depth, &error)) {
        broker_link_fail(&inbound->link, error);
        return;
    }
    inbound->caught_up = depth == 0 && STORE_TRY(inbound->store, sites_note_caught_up);
}

/* True if there may be more to do at once. */
static bool take_turn(Inbound *inbound)
{
    if (inbound->link.broker == NULL) {
        g_ptr_array_set_size(inbound->batch, 0);
        inbound->caught_up = false;
        /* What waited for us arrives first, and must not be judged as if it were fresh. */
        inbound->progress_at = instant_monotonic() + PROGRESS_INTERVAL;
    }
    if (!store_is_up(inbound->store) || !broker_link_connect(&inbound->link))
        return false;
    if (inbound->batch->len == 0)
        fill_batch(inbound);
    bool had_work = inbound->batch->len > 0;
    if (had_work && !store_batch(inbound))
        return false;
    if (inbound->queue == inbound->config->inbound_queue)
        note_progress(inbound);
    return had_work;
}

static void *run(const CentreConfig *config, const char *name, const char *queue,
                 BrokerGreeting *greeting)
{
    g_autoptr(Store) store = store_for_role(config, name);
    g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func((GDestroyNotify)arrival_free);
    Inbound inbound = {
        .config = config,
        .queue = queue,
        .store = store,
        .link = topology_link(config, &config->external, name, greeting),
        .batch = batch,
    };
    while (!stop_requested())
        broker_link_pump(&inbound.link, take_turn(&inbound) ? 0 : IDLE_WAIT);
    broker_link_clear(&inbound.link);
    return NULL;
}

void *inbound_run(void *context)
{
    const CentreConfig *config = context;
    return run(config, "inbound", config->inbound_queue, greet);
}

void *inbound_clinical_run(void *context)
{
    const CentreConfig *config = context;
    return run(config, "clinical inbound", config->clinical_queue, greet_for_clinical);
}
