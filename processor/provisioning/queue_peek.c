#include "processor/provisioning/queue_peek.h"

#include "processor/queues/shard_queues.h"

#include <inttypes.h>

/* AMQP lets one consumer hold no more. */
#define LARGEST_PREFETCH 65535
#define DELIVERY_TIMEOUT (60 * SECOND)

bool queue_peek_repeatably(Broker *broker, const char *queue, DeliveryVisitor *visit, void *context,
                           GError **error)
{
    for (;;) {
        g_autoptr(Delivery) delivery = NULL;
        if (!broker_fetch(broker, queue, &delivery, error))
            return fail_within(error, "cannot read %s: ", queue);
        if (delivery == NULL)
            return true;
        if (!visit(context, delivery, error))
            return false;
    }
}

static Delivery *await_delivery(Broker *broker, GError **error)
{
    Instant deadline = instant_monotonic() + DELIVERY_TIMEOUT;
    while (instant_monotonic() < deadline) {
        Delivery *delivery = broker_take(broker);
        if (delivery != NULL || !broker_pump(broker, SECOND, error))
            return delivery;
    }
    error_set(error, ERROR_UNAVAILABLE, "the broker has stopped delivering; run this again");
    return NULL;
}

bool queue_peek_in_order(Broker *broker, const CentreConfig *config, const char *queue,
                         DeliveryVisitor *visit, void *context, GError **error)
{
    QueueState state;
    if (!broker_queue_state(broker, queue, &state, error))
        return false;
    if (state.consumers > 0)
        return fail(error, ERROR_UNAVAILABLE, "%s has a consumer; stop it, and run this again",
                    queue);
    /* A shard's queue has a single active consumer, and RabbitMQ refuses a fetch from those. */
    if (state.depth > LARGEST_PREFETCH && shard_of_queue(config, queue) != 0)
        return fail(error, ERROR_UNAVAILABLE,
                    "%s has %" PRId64 " events, and at most %d can be read at once; let the roles "
                    "work through them first",
                    queue, state.depth, LARGEST_PREFETCH);
    if (state.depth > LARGEST_PREFETCH)
        return queue_peek_repeatably(broker, queue, visit, context, error);
    if (state.depth > 0 && !broker_consume(broker, queue, LARGEST_PREFETCH, error))
        return false;
    for (int64_t taken = 0; taken < state.depth; taken++) {
        g_autoptr(Delivery) delivery = await_delivery(broker, error);
        if (delivery == NULL || !visit(context, delivery, error))
            return false;
    }
    return true;
}
