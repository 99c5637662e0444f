/* Exchanges, queues and bindings. */
#include "common/amqp/broker_private.h"

bool broker_declare_exchange(Broker *broker, const char *name, const char *type,
                             const char *alternate, GError **error)
{
    amqp_table_entry_t entry = {
        amqp_cstring_bytes("alternate-exchange"),
        {.kind = AMQP_FIELD_KIND_UTF8,
         .value.bytes = amqp_cstring_bytes(alternate != NULL ? alternate : "")},
    };
    const amqp_table_t arguments = {alternate != NULL ? 1 : 0, &entry};
    const bool durable = true;
    watchdog_arm(broker->watchdog);
    amqp_exchange_declare(broker->connection, CHANNEL, amqp_cstring_bytes(name),
                          amqp_cstring_bytes(type), false, durable, false, false, arguments);
    return broker_check_rpc(broker, error) ||
           fail_within(error, "cannot declare the exchange %s: ", name);
}

bool broker_declare_queue(Broker *broker, const char *name, bool single_consumer, GError **error)
{
    amqp_table_entry_t entries[] = {
        {amqp_cstring_bytes("x-queue-type"),
         {.kind = AMQP_FIELD_KIND_UTF8, .value.bytes = amqp_cstring_bytes("quorum")}},
        {amqp_cstring_bytes("x-single-active-consumer"),
         {.kind = AMQP_FIELD_KIND_BOOLEAN, .value.boolean = true}},
    };
    const amqp_table_t arguments = {single_consumer ? 2 : 1, entries};
    const bool durable = true;
    watchdog_arm(broker->watchdog);
    amqp_queue_declare(broker->connection, CHANNEL, amqp_cstring_bytes(name), false, durable, false,
                       false, arguments);
    return broker_check_rpc(broker, error) ||
           fail_within(error, "cannot declare the queue %s: ", name);
}

bool broker_bind(Broker *broker, const char *queue, const char *exchange, const char *key,
                 GError **error)
{
    watchdog_arm(broker->watchdog);
    amqp_queue_bind(broker->connection, CHANNEL, amqp_cstring_bytes(queue),
                    amqp_cstring_bytes(exchange), amqp_cstring_bytes(key), amqp_empty_table);
    return broker_check_rpc(broker, error) || fail_within(error, "cannot bind %s: ", queue);
}

bool broker_unbind(Broker *broker, const char *queue, const char *exchange, const char *key,
                   GError **error)
{
    watchdog_arm(broker->watchdog);
    amqp_queue_unbind(broker->connection, CHANNEL, amqp_cstring_bytes(queue),
                      amqp_cstring_bytes(exchange), amqp_cstring_bytes(key), amqp_empty_table);
    return broker_check_rpc(broker, error) || fail_within(error, "cannot unbind %s: ", queue);
}

bool broker_bind_exchange(Broker *broker, const char *destination, const char *source,
                          const char *key, GError **error)
{
    watchdog_arm(broker->watchdog);
    amqp_exchange_bind(broker->connection, CHANNEL, amqp_cstring_bytes(destination),
                       amqp_cstring_bytes(source), amqp_cstring_bytes(key), amqp_empty_table);
    return broker_check_rpc(broker, error) || fail_within(error, "cannot bind %s: ", destination);
}

bool broker_queue_state(Broker *broker, const char *name, QueueState *state, GError **error)
{
    const bool passive = true;
    watchdog_arm(broker->watchdog);
    const amqp_queue_declare_ok_t *queue =
        amqp_queue_declare(broker->connection, CHANNEL, amqp_cstring_bytes(name), passive, false,
                           false, false, amqp_empty_table);
    if (!broker_check_rpc(broker, error))
        return false;
    *state = (QueueState){queue->message_count, queue->consumer_count};
    return true;
}

bool broker_queue_depth(Broker *broker, const char *name, int64_t *depth, GError **error)
{
    QueueState state = {0};
    bool asked = broker_queue_state(broker, name, &state, error);
    *depth = state.depth;
    return asked;
}
