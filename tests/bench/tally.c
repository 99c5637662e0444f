/* Empties the inbound queue, and fails unless it held each event exactly once. */
#include "tests/bench/bench.h"

#include "common/protocol/routing.h"

#include <inttypes.h>

#define PREFETCH 1000

bool tally_events(const Options *options, GError **error)
{
    Instant began = instant_monotonic();
    g_autoptr(Broker) broker = bench_connect(options, options->broker_url, error);
    int64_t depth = 0;
    if (broker == NULL || !broker_queue_depth(broker, options->queues, &depth, error) ||
        !broker_consume(broker, options->queues, PREFETCH, error))
        return false;

    g_autoptr(GHashTable) bodies =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (int64_t left = depth - 1; left >= 0; left--) {
        g_autoptr(Delivery) delivery = bench_take(broker, error);
        if (delivery == NULL)
            return false;
        if (!g_str_has_suffix(delivery->routing_key, ROUTING_HEARTBEAT) &&
            !g_hash_table_add(bodies, g_bytes_ref(delivery->body)))
            return fail(error, ERROR_INVALID, "an event came twice");
        if (left % (PREFETCH / 2) == 0 && !broker_ack_through(broker, delivery->tag, error))
            return false;
    }
    if (g_hash_table_size(bodies) != options->count)
        return fail(error, ERROR_INVALID, "%u of %" PRId64 " events came",
                    g_hash_table_size(bodies), options->count);
    return bench_report(began);
}
