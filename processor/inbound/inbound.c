/*
 * Takes sites' events from the external broker into MariaDB, in batches, and acknowledges each
 * batch after its commit. A crash between the two delivers it again, and repeats change nothing.
 */
#include "processor/inbound/inbound.h"

#include "common/base/stop.h"
#include "common/base/text.h"
#include "processor/queues/arrival.h"
#include "processor/queues/marker.h"
#include "processor/queues/topology.h"
#include "processor/store/inbound_progress.h"
#include "processor/store/sites.h"
#include "processor/transactions/ingest_storable.h"

#define BATCH_EVENTS 500
#define BATCH_BYTES ((size_t)4 * 1024 * 1024)
#define PREFETCH (2 * BATCH_EVENTS)
#define IDLE_WAIT (200 * MILLISECOND)
#define LAST_MARKER_WAIT (50 * MILLISECOND)
#define CAUGHT_UP (2 * SECOND)

typedef struct {
    const CentreConfig *config;
    const char *queue;
    Store *store;
    BrokerLink link;
    GPtrArray *batch;
    uint64_t last_tag; /* 0 if nothing is in hand */
    Instant marker_at; /* of the last marker in hand */
    Instant caught_up_at;
    Instant idle_at; /* monotonic: when it last lacked the broker or the database */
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

/* One from before an outage has the whole backlog behind it, and must not pass for progress. */
static void take_marker(Inbound *inbound, const Delivery *delivery)
{
    Instant now = instant_now();
    Instant at = marker_time(delivery, now);
    if (text_equal(delivery->queue, inbound->queue) &&
        now - at <= instant_monotonic() - inbound->idle_at)
        inbound->marker_at = MAX(inbound->marker_at, at);
}

static void fill_batch(Inbound *inbound)
{
    size_t bytes = 0;
    while (inbound->batch->len < BATCH_EVENTS && bytes < BATCH_BYTES) {
        g_autoptr(Delivery) delivery = broker_take(inbound->link.broker);
        if (delivery == NULL)
            return;
        inbound->last_tag = delivery->tag;
        if (marker_is(delivery, inbound->queue)) {
            take_marker(inbound, delivery);
            continue;
        }
        Arrival *arrival = arrival_new(delivery->routing_key, delivery->body, instant_now());
        arrival->dead_lettered = !text_equal(delivery->queue, inbound->queue);
        g_ptr_array_add(inbound->batch, arrival);
        bytes += g_bytes_get_size(delivery->body);
    }
}

static void empty_hand(Inbound *inbound)
{
    g_ptr_array_set_size(inbound->batch, 0);
    inbound->last_tag = 0;
    inbound->marker_at = NEVER;
}

/* While the database is down the batch stays in hand, since giving it back would spend a delivery.
 */
static bool store_batch(Inbound *inbound)
{
    IngestMode mode =
        instant_now() - inbound->caught_up_at <= CAUGHT_UP ? INGEST_CAUGHT_UP : INGEST_BEHIND;
    int64_t refused = 0;
    if (inbound->batch->len > 0 &&
        !STORE_TRY(inbound->store, ingest_storable, inbound->batch, mode, &refused))
        return false;
    /* If this fails, the next marker makes up for it. */
    if (inbound->marker_at != NEVER &&
        STORE_TRY(inbound->store, inbound_progress_note_marker, inbound->marker_at))
        inbound->caught_up_at = inbound->marker_at;
    g_autoptr(GError) error = NULL;
    if (!broker_ack_through(inbound->link.broker, inbound->last_tag, &error))
        broker_link_fail(&inbound->link, error);
    empty_hand(inbound);
    return true;
}

/* True if there may be more to do at once. */
static bool take_turn(Inbound *inbound)
{
    if (inbound->link.broker == NULL)
        empty_hand(inbound);
    if (!store_is_up(inbound->store) || !broker_link_connect(&inbound->link)) {
        inbound->idle_at = instant_monotonic();
        return false;
    }
    if (inbound->last_tag == 0)
        fill_batch(inbound);
    return inbound->last_tag != 0 && store_batch(inbound);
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
        .idle_at = instant_monotonic(),
    };
    while (!stop_requested())
        broker_link_pump(&inbound.link, take_turn(&inbound) ? 0 : IDLE_WAIT);
    /* A last marker that was left in the queue would look like an unread event. */
    if (broker_link_pump(&inbound.link, LAST_MARKER_WAIT))
        take_turn(&inbound);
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
