/*
 * Publishes markers, on a connection of its own: a broker that is short of memory stops reading
 * from a publisher, and would then not see the acknowledgments that could relieve it.
 */
#include "common/base/stop.h"
#include "processor/inbound/inbound.h"
#include "processor/queues/marker.h"
#include "processor/queues/shard_queues.h"
#include "processor/queues/topology.h"
#include "processor/store/store.h"

#define INTERVAL (200 * MILLISECOND)

static bool mark_each_shard(Broker *broker, const Store *store, int *declared, GError **error)
{
    if (!shard_queues_declare(broker, store->config, declared, store->shards, error))
        return false;
    Instant now = instant_now();
    for (int shard = FIRST_SHARD; shard <= store->shards && broker_has_room(broker); shard++) {
        g_autofree char *queue = shard_queue_name(store->config, shard);
        if (!marker_publish(broker, queue, now, error))
            return false;
    }
    return true;
}

void *inbound_marking_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "marking");
    g_auto(BrokerLink) link =
        topology_link(config, &config->external, "marking", topology_declare_external);
    int declared = 0;
    do {
        if (link.broker == NULL)
            declared = 0;
        g_autoptr(GError) error = NULL;
        /* While nothing can be stored, markers would only pile up. */
        if (broker_link_connect(&link) && broker_link_pump(&link, 0) && store_is_up(store) &&
            broker_has_room(link.broker) && !stop_requested() &&
            !mark_each_shard(link.broker, store, &declared, &error))
            broker_link_fail(&link, error);
    } while (stop_sleep(INTERVAL));
    return NULL;
}
