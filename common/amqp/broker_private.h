/* Shared by the three files of the librabbitmq adapter, and by nothing else. */
#pragma once

#include "common/amqp/broker.h"
#include "common/amqp/confirms.h"
#include "common/base/watchdog.h"

#if __has_include(<rabbitmq-c/amqp.h>)
#include <rabbitmq-c/amqp.h>
#include <rabbitmq-c/ssl_socket.h>
#include <rabbitmq-c/tcp_socket.h>
#else
#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#endif

#define CHANNEL 1

struct Broker {
    amqp_connection_state_t connection;
    Watchdog *watchdog;
    char *label;
    int certificate_refusal;
    bool open;
    bool channel_closed;
    char *blocked;

    Confirms confirms;
    Instant confirm_deadline;

    Delivery *arriving;
    GByteArray *arriving_body;
    uint64_t bytes_to_come;
    GQueue arrived;
};

/* Each of these ends a call begun with watchdog_arm(), and turns its outcome into an error. */
MUST_USE bool broker_check_status(Broker *broker, int status, GError **error);
MUST_USE bool broker_check_reply(Broker *broker, amqp_rpc_reply_t reply, GError **error);
MUST_USE bool broker_check_rpc(Broker *broker, GError **error);
/* For a channel.close or connection.close from the broker. Always false. */
bool broker_fail_closed(Broker *broker, const amqp_method_t *method, GError **error);
char *broker_text(amqp_bytes_t bytes);
struct timeval broker_timeval(Duration duration);
