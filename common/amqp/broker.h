/*
 * One connection to RabbitMQ, with one channel, for one thread. Every call is bounded in time.
 * After any failure the connection is spent: free it and connect again.
 *
 * Nothing arrives, and no heartbeat leaves, except inside broker_pump().
 */
#pragma once

#include "common/base/instant.h"
#include "common/config/endpoint.h"
#include "common/crypto/tls.h"

/* Of a longer body only this much is kept. It is twice the largest valid event. */
#define BROKER_BODY_LIMIT 131072

typedef struct {
    GPtrArray *endpoints; /* nodes of one cluster, or logins to try, in order */
    Trust trust;
    bool metered; /* each byte costs, so an idle connection is proved less often */
} BrokerTarget;

typedef struct {
    uint64_t tag;
    char *queue;
    char *routing_key;
    GBytes *body;
} Delivery;

typedef struct Broker Broker;

MUST_USE bool broker_target_init(BrokerTarget *target, const char *urls, Trust trust,
                                 bool allow_plaintext, GError **error);
void broker_target_clear(BrokerTarget *target);
const char *broker_vhost(const Endpoint *endpoint);

/* `purpose` names the connection in the broker's own listings. */
Broker *broker_connect(const BrokerTarget *target, const char *purpose, GError **error);
/* Deliveries that were not acknowledged go back to their queue. */
void broker_free(Broker *broker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Broker, broker_free)

/* What it cannot route goes to the exchange `alternate`, unless that is NULL. */
MUST_USE bool broker_declare_exchange(Broker *broker, const char *name, const char *type,
                                      const char *alternate, GError **error);
/* Always a durable quorum queue: no other kind is on disk when it confirms. */
MUST_USE bool broker_declare_queue(Broker *broker, const char *name, bool single_consumer,
                                   GError **error);
MUST_USE bool broker_bind(Broker *broker, const char *queue, const char *exchange, const char *key,
                          GError **error);
/* A binding that is not there counts as removed. */
MUST_USE bool broker_unbind(Broker *broker, const char *queue, const char *exchange,
                            const char *key, GError **error);
MUST_USE bool broker_bind_exchange(Broker *broker, const char *destination, const char *source,
                                   const char *key, GError **error);

typedef struct {
    int64_t depth; /* messages that wait for a consumer */
    int64_t consumers;
} QueueState;

MUST_USE bool broker_queue_state(Broker *broker, const char *name, QueueState *state,
                                 GError **error);
MUST_USE bool broker_queue_depth(Broker *broker, const char *name, int64_t *depth, GError **error);

/* Waits up to `wait` for the broker to say something, then takes in all that it has said. */
MUST_USE bool broker_pump(Broker *broker, Duration wait, GError **error);

MUST_USE bool broker_consume(Broker *broker, const char *queue, int prefetch, GError **error);
/* The next delivery that has been pumped, or NULL. */
Delivery *broker_take(Broker *broker);
/* Asks for one message. *delivery stays NULL if the queue is empty. */
MUST_USE bool broker_fetch(Broker *broker, const char *queue, Delivery **delivery, GError **error);
MUST_USE bool broker_ack(Broker *broker, uint64_t tag, GError **error);
MUST_USE bool broker_ack_through(Broker *broker, uint64_t tag, GError **error);
/* Sends it to the queue's dead-letter target. */
MUST_USE bool broker_reject(Broker *broker, uint64_t tag, GError **error);
void delivery_free(Delivery *delivery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Delivery, delivery_free)

/* Whether a publish would go out now, without waiting for confirms or for the socket. */
bool broker_has_room(const Broker *broker);
/*
 * Publishes are persistent, mandatory and confirmed. One that is returned or refused fails the
 * connection. `mark` is the caller's name for it, or 0.
 */
MUST_USE bool broker_publish(Broker *broker, const char *exchange, const char *routing_key,
                             GBytes *body, int64_t mark, GError **error);
/* The newest mark that is confirmed along with everything published before it. */
int64_t broker_confirmed_mark(const Broker *broker);
MUST_USE bool broker_flush(Broker *broker, GError **error);
/* Why the broker has stopped reading (a memory or disk alarm), or NULL. */
const char *broker_blocked(const Broker *broker);
