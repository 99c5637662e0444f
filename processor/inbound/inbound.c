/*
 * Takes sites' events from the external broker into MariaDB, in batches, and acknowledges each
 * batch after its commit. A crash between the two delivers it again, and repeats change nothing.
 */
#include "processor/inbound/inbound.h"

#include "common/base/stop.h"
#include "common/base/text.h"
#include "processor/queues/arrival.h"
#include "processor/queues/marker.h"
#include "processor/queues/shard_queues.h"
#include "processor/queues/topology.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/transactions/site/ingest_storable.h"

#define BATCH_EVENTS 500
#define BATCH_BYTES ((size_t)4 * 1024 * 1024)
#define PREFETCH (2 * BATCH_EVENTS)
#define IDLE_WAIT (200 * MILLISECOND)
#define LAST_MARKER_WAIT (50 * MILLISECOND)
#define CAUGHT_UP (2 * SECOND)
#define ODD_SHARDS ((ShardSet)0xaaaaaaaa)

typedef struct {
    const CentreConfig *config;
    Store *store;
    BrokerLink link;
    ShardSet own;
    ShardSet reading;                      /* on this connection */
    int declared;                          /* likewise */
    Instant caught_up_at[SHARD_LIMIT + 1]; /* by shard */
    Instant idle_at; /* monotonic: when it last lacked the broker or the database */

    /* What is in hand. */
    GPtrArray *batch;
    uint64_t last_tag; /* 0 if nothing is */
    Instant marker_at[SHARD_LIMIT + 1];
    IngestMode mode;
} Inbound;

static bool greet_for_dead(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    g_autofree char *dead = topology_dead_queue(config->inbound_queue);
    return topology_declare_external(broker, config, error) &&
           broker_consume(broker, dead, BATCH_EVENTS, error);
}

static bool greet_for_clinical(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    return topology_declare_external(broker, config, error) &&
           broker_consume(broker, config->clinical_queue, PREFETCH, error);
}

static ShardSet yet_to_read(const Inbound *inbound)
{
    ShardSet existing = shard_set_of(inbound->store->shards + 1) - shard_set_of(FIRST_SHARD);
    return inbound->own & existing & ~inbound->reading;
}

static bool read_new_shards(Inbound *inbound, GError **error)
{
    InboundProgress progress = {0};
    ShardSet wanted = yet_to_read(inbound);
    if (wanted == 0 || !STORE_TRY(inbound->store, inbound_progress_read, &progress))
        return true;
    if (progress.sorted_at == NEVER)
        return fail(error, ERROR_SETUP, "the shards are not bound yet; run `clinicwire init`");
    Broker *broker = inbound->link.broker;
    if (!shard_queues_declare(broker, inbound->config, &inbound->declared, progress.count, error))
        return false;
    for (int shard = FIRST_SHARD; shard <= progress.count; shard++) {
        if (!shard_set_has(wanted, shard) || shard_awaits_first(&progress, shard, instant_now()))
            continue;
        g_autofree char *queue = shard_queue_name(inbound->config, shard);
        if (!broker_consume(broker, queue, PREFETCH, error))
            return false;
        inbound->reading |= shard_set_of(shard);
    }
    return true;
}

/* One from before an outage has the whole backlog behind it, and must not pass for progress. */
static void take_marker(Inbound *inbound, int shard, const Delivery *delivery)
{
    Instant now = instant_now();
    Instant at = marker_time(delivery, now);
    if (shard != 0 && now - at <= instant_monotonic() - inbound->idle_at)
        inbound->marker_at[shard] = MAX(inbound->marker_at[shard], at);
}

static void take_arrival(Inbound *inbound, int shard, const Delivery *delivery)
{
    Instant now = instant_now();
    Arrival *arrival = arrival_new(delivery->routing_key, delivery->body, now);
    arrival->dead_lettered =
        shard == 0 && !text_equal(delivery->queue, inbound->config->clinical_queue);
    g_ptr_array_add(inbound->batch, arrival);
    if (now - inbound->caught_up_at[shard] > CAUGHT_UP)
        inbound->mode = INGEST_BEHIND;
}

static void fill_batch(Inbound *inbound)
{
    size_t bytes = 0;
    inbound->mode = INGEST_CAUGHT_UP;
    while (inbound->batch->len < BATCH_EVENTS && bytes < BATCH_BYTES) {
        g_autoptr(Delivery) delivery = broker_take(inbound->link.broker);
        if (delivery == NULL)
            return;
        inbound->last_tag = delivery->tag;
        bytes += g_bytes_get_size(delivery->body);
        int shard = shard_of_queue(inbound->config, delivery->queue);
        if (shard_of_queue(inbound->config, delivery->routing_key) != 0)
            take_marker(inbound, shard, delivery);
        else
            take_arrival(inbound, shard, delivery);
    }
}

static void empty_hand(Inbound *inbound)
{
    g_ptr_array_set_size(inbound->batch, 0);
    inbound->last_tag = 0;
    for (int shard = FIRST_SHARD; shard <= SHARD_LIMIT; shard++)
        inbound->marker_at[shard] = NEVER;
}

static bool note_markers(Store *store, const Instant *marker_at, GError **error)
{
    for (int shard = FIRST_SHARD; shard <= SHARD_LIMIT; shard++)
        if (marker_at[shard] != NEVER &&
            !inbound_progress_note_marker(store, shard, marker_at[shard], error))
            return false;
    return true;
}

static bool store_hand(Store *store, const Inbound *inbound, GError **error)
{
    int64_t refused = 0;
    return (inbound->batch->len == 0 ||
            ingest_storable(store, inbound->batch, inbound->mode, &refused, error)) &&
           note_markers(store, inbound->marker_at, error);
}

/* While the database is down it stays in hand, since giving it back would spend a delivery. */
static bool store_batch(Inbound *inbound)
{
    if (!STORE_TRY(inbound->store, store_hand, inbound)) {
        inbound->mode = INGEST_BEHIND;
        return false;
    }
    for (int shard = FIRST_SHARD; shard <= SHARD_LIMIT; shard++)
        if (inbound->marker_at[shard] != NEVER)
            inbound->caught_up_at[shard] = inbound->marker_at[shard];
    g_autoptr(GError) error = NULL;
    if (!broker_ack_through(inbound->link.broker, inbound->last_tag, &error))
        broker_link_fail(&inbound->link, error);
    empty_hand(inbound);
    return true;
}

static bool is_connected(Inbound *inbound)
{
    if (inbound->link.broker == NULL) {
        empty_hand(inbound);
        inbound->reading = 0;
        inbound->declared = 0;
    }
    if (!store_is_up(inbound->store) || !broker_link_connect(&inbound->link))
        return false;
    g_autoptr(GError) error = NULL;
    if (!read_new_shards(inbound, &error))
        broker_link_fail(&inbound->link, error);
    return inbound->link.broker != NULL;
}

/* True if there may be more to do at once. */
static bool take_turn(Inbound *inbound)
{
    if (!is_connected(inbound)) {
        inbound->idle_at = instant_monotonic();
        return false;
    }
    if (inbound->last_tag == 0)
        fill_batch(inbound);
    return inbound->last_tag != 0 && store_batch(inbound);
}

static void *run(const CentreConfig *config, const char *name, ShardSet own,
                 BrokerGreeting *greeting)
{
    g_autoptr(Store) store = store_for_role(config, name);
    g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func((GDestroyNotify)arrival_free);
    Inbound inbound = {
        .config = config,
        .store = store,
        .link = topology_link(config, &config->external, name, greeting),
        .own = own,
        .batch = batch,
        .idle_at = instant_monotonic(),
    };
    while (!stop_requested())
        broker_link_pump(&inbound.link, take_turn(&inbound) ? 0 : IDLE_WAIT);
    /* A last marker that was left in a queue would look like an unread event. */
    Instant deadline = instant_monotonic() + LAST_MARKER_WAIT;
    while (instant_monotonic() < deadline && broker_link_pump(&inbound.link, LAST_MARKER_WAIT))
        take_turn(&inbound);
    broker_link_clear(&inbound.link);
    return NULL;
}

void *inbound_odd_shards_run(void *context)
{
    return run(context, "inbound", ODD_SHARDS, greet_for_dead);
}

void *inbound_even_shards_run(void *context)
{
    return run(context, "second inbound", ~ODD_SHARDS, topology_declare_external);
}

void *inbound_clinical_run(void *context)
{
    return run(context, "clinical inbound", 0, greet_for_clinical);
}
