/*
 * Publishing and consuming. Deliveries are put together frame by frame, because the library's own
 * reader waits without limit for a body and allocates whatever size a publisher announces.
 */
#include "common/amqp/broker_private.h"

#include "common/base/stop.h"
#include "common/base/text.h"
#include "common/protocol/envelope.h"

#include <poll.h>
#include <sys/time.h>

#define CONFIRM_TIMEOUT (60 * SECOND)
#define CONFIRM_TIMEOUT_WHEN_STOPPING (2 * SECOND)
#define FRAMES_PER_PUMP 6000

void delivery_free(Delivery *delivery)
{
    if (delivery == NULL)
        return;
    g_free(delivery->queue);
    g_free(delivery->routing_key);
    g_bytes_unref(delivery->body);
    g_free(delivery);
}

static void begin_delivery(Broker *broker, uint64_t tag, amqp_bytes_t queue, amqp_bytes_t key)
{
    delivery_free(broker->arriving);
    broker->arriving = g_new0(Delivery, 1);
    broker->arriving->tag = tag;
    broker->arriving->queue = broker_text(queue);
    broker->arriving->routing_key = broker_text(key);
}

static void take_content(Broker *broker, const amqp_frame_t *frame)
{
    if (broker->arriving_body == NULL)
        broker->arriving_body = g_byte_array_new();
    if (frame->frame_type == AMQP_FRAME_HEADER) {
        broker->bytes_to_come = frame->payload.properties.body_size;
    } else {
        amqp_bytes_t part = frame->payload.body_fragment;
        size_t room = BROKER_BODY_LIMIT - broker->arriving_body->len;
        g_byte_array_append(broker->arriving_body, part.bytes, (guint)MIN(part.len, room));
        broker->bytes_to_come -= MIN(part.len, broker->bytes_to_come);
    }
    if (broker->bytes_to_come > 0)
        return;
    broker->arriving->body = g_byte_array_free_to_bytes(g_steal_pointer(&broker->arriving_body));
    g_queue_push_tail(&broker->arrived, g_steal_pointer(&broker->arriving));
}

static void extend_confirm_deadline(Broker *broker)
{
    broker->confirm_deadline = instant_monotonic() + CONFIRM_TIMEOUT;
}

static bool take_method(Broker *broker, const amqp_method_t *method, GError **error)
{
    const amqp_basic_deliver_t *deliver = method->decoded;
    const amqp_basic_ack_t *ack = method->decoded;
    const amqp_connection_blocked_t *blocked = method->decoded;
    switch (method->id) {
    case AMQP_BASIC_DELIVER_METHOD:
        begin_delivery(broker, deliver->delivery_tag, deliver->consumer_tag, deliver->routing_key);
        return true;
    case AMQP_BASIC_ACK_METHOD:
        confirms_receive(&broker->confirms, ack->delivery_tag, ack->multiple != 0);
        extend_confirm_deadline(broker);
        return true;
    case AMQP_BASIC_RETURN_METHOD:
        /* An ack follows a return. Failing here means that it is never read as a confirm. */
        return fail(error, ERROR_MISSING,
                    "the broker at %s has no queue for what was sent; run `clinicwire init` at "
                    "the centre",
                    broker->label);
    case AMQP_BASIC_NACK_METHOD:
        return fail(error, ERROR_UNAVAILABLE,
                    "the broker at %s refused a message; its queue is full or unwell",
                    broker->label);
    case AMQP_BASIC_CANCEL_METHOD:
        return fail(error, ERROR_UNAVAILABLE, "the broker at %s has lost or deleted the queue",
                    broker->label);
    case AMQP_CONNECTION_BLOCKED_METHOD:
        g_free(broker->blocked);
        broker->blocked = broker_text(blocked->reason);
        return true;
    case AMQP_CONNECTION_UNBLOCKED_METHOD:
        text_replace(&broker->blocked, NULL);
        extend_confirm_deadline(broker);
        return true;
    case AMQP_CHANNEL_CLOSE_METHOD:
    case AMQP_CONNECTION_CLOSE_METHOD:
        return broker_fail_closed(broker, method, error);
    default:
        return true;
    }
}

static bool broker_awaits_confirms(const Broker *broker)
{
    return broker->confirms.settled < broker->confirms.published;
}

bool broker_pump(Broker *broker, Duration wait, GError **error)
{
    for (int count = 0; count < FRAMES_PER_PUMP; count++) {
        amqp_frame_t frame;
        struct timeval timeout = broker_timeval(count == 0 ? wait : 0);
        /* The library would walk every frame that it set aside during a call, and free none. */
        if (!amqp_frames_enqueued(broker->connection))
            amqp_maybe_release_buffers(broker->connection);
        watchdog_arm(broker->watchdog);
        int status = amqp_simple_wait_frame_noblock(broker->connection, &frame, &timeout);
        if (!broker_check_status(broker, status == AMQP_STATUS_TIMEOUT ? 0 : status, error))
            return false;
        if (status == AMQP_STATUS_TIMEOUT)
            break;
        if (frame.frame_type == AMQP_FRAME_METHOD) {
            if (!take_method(broker, &frame.payload.method, error))
                return false;
        } else if (frame.frame_type != AMQP_FRAME_HEARTBEAT && broker->arriving != NULL) {
            take_content(broker, &frame);
        }
    }
    /* A blocked broker still sends heartbeats, so waiting on it cannot hide a dead link. */
    if (broker_awaits_confirms(broker) && broker->blocked == NULL &&
        instant_monotonic() > broker->confirm_deadline)
        return fail(error, ERROR_UNAVAILABLE, "the broker at %s has confirmed nothing for %s",
                    broker->label, duration_describe(CONFIRM_TIMEOUT).text);
    return true;
}

bool broker_consume(Broker *broker, const char *queue, int prefetch, GError **error)
{
    watchdog_arm(broker->watchdog);
    amqp_basic_qos(broker->connection, CHANNEL, 0, (uint16_t)prefetch, false);
    if (!broker_check_rpc(broker, error))
        return false;
    /* The consumer's tag is the queue's name, which is how a delivery knows its queue. */
    amqp_bytes_t name = amqp_cstring_bytes(queue);
    watchdog_arm(broker->watchdog);
    amqp_basic_consume(broker->connection, CHANNEL, name, name, false, false, false,
                       amqp_empty_table);
    return broker_check_rpc(broker, error) || fail_within(error, "cannot read %s: ", queue);
}

Delivery *broker_take(Broker *broker)
{
    return g_queue_pop_head(&broker->arrived);
}

bool broker_fetch(Broker *broker, const char *queue, Delivery **delivery, GError **error)
{
    amqp_bytes_t name = amqp_cstring_bytes(queue);
    watchdog_arm(broker->watchdog);
    amqp_rpc_reply_t reply = amqp_basic_get(broker->connection, CHANNEL, name, false);
    if (!broker_check_reply(broker, reply, error))
        return false;
    if (reply.reply.id == AMQP_BASIC_GET_OK_METHOD) {
        const amqp_basic_get_ok_t *got = reply.reply.decoded;
        begin_delivery(broker, got->delivery_tag, name, got->routing_key);
    }
    while (broker->arriving != NULL)
        if (!broker_pump(broker, SECOND, error))
            return false;
    *delivery = broker_take(broker);
    return true;
}

static bool acknowledge(Broker *broker, uint64_t tag, bool and_earlier, GError **error)
{
    watchdog_arm(broker->watchdog);
    int status = amqp_basic_ack(broker->connection, CHANNEL, tag, and_earlier);
    return broker_check_status(broker, status, error);
}

bool broker_ack(Broker *broker, uint64_t tag, GError **error)
{
    return acknowledge(broker, tag, false, error);
}

bool broker_ack_through(Broker *broker, uint64_t tag, GError **error)
{
    return acknowledge(broker, tag, true, error);
}

bool broker_reject(Broker *broker, uint64_t tag, GError **error)
{
    watchdog_arm(broker->watchdog);
    int status = amqp_basic_reject(broker->connection, CHANNEL, tag, false);
    return broker_check_status(broker, status, error);
}

bool broker_has_room(const Broker *broker)
{
    struct pollfd socket = {.fd = amqp_get_sockfd(broker->connection), .events = POLLOUT};
    return broker->blocked == NULL && confirms_have_room(&broker->confirms) &&
           poll(&socket, 1, 0) == 1;
}

static bool fail_blocked(const Broker *broker, GError **error)
{
    return fail(error, ERROR_UNAVAILABLE, "the broker at %s takes no messages: it is %s",
                broker->label, broker->blocked);
}

bool broker_publish(Broker *broker, const char *exchange, const char *routing_key, GBytes *body,
                    int64_t mark, GError **error)
{
    while (!confirms_have_room(&broker->confirms)) {
        if (broker->blocked != NULL)
            return fail_blocked(broker, error);
        if (!broker_pump(broker, SECOND, error))
            return false;
    }
    const char *type = envelope_is_sealed(body) ? "application/octet-stream" : "application/json";
    const amqp_basic_properties_t properties = {
        ._flags = AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_CONTENT_TYPE_FLAG,
        .delivery_mode = AMQP_DELIVERY_PERSISTENT,
        .content_type = amqp_cstring_bytes(type),
    };
    amqp_bytes_t bytes = {g_bytes_get_size(body), (void *)g_bytes_get_data(body, NULL)};
    if (!broker_awaits_confirms(broker))
        extend_confirm_deadline(broker);
    confirms_expect(&broker->confirms, mark, bytes.len);
    const bool mandatory = true;
    watchdog_arm(broker->watchdog);
    int status =
        amqp_basic_publish(broker->connection, CHANNEL, amqp_cstring_bytes(exchange),
                           amqp_cstring_bytes(routing_key), mandatory, false, &properties, bytes);
    return broker_check_status(broker, status, error);
}

int64_t broker_confirmed_mark(const Broker *broker)
{
    return broker->confirms.settled_mark;
}

bool broker_flush(Broker *broker, GError **error)
{
    Instant began = instant_monotonic();
    while (broker_awaits_confirms(broker)) {
        if (broker->blocked != NULL)
            return fail_blocked(broker, error);
        if (stop_requested() && instant_monotonic() - began > CONFIRM_TIMEOUT_WHEN_STOPPING)
            return fail(error, ERROR_UNAVAILABLE, "stopped before the broker confirmed");
        if (!broker_pump(broker, 100 * MILLISECOND, error))
            return false;
    }
    return true;
}

const char *broker_blocked(const Broker *broker)
{
    return broker->blocked;
}
