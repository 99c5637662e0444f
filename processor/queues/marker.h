/*
 * A marker is put at the back of a shard's queue, with the time. Whoever has stored everything
 * ahead of it knows that the centre has all that the broker had at that time. The queue's depth
 * could not tell that: it leaves out what a consumer, perhaps a frozen one, has in hand.
 */
#pragma once

#include "common/amqp/broker.h"

#define MARKER_VERSION 1

/* Its routing key is the queue's name, which no site can use. */
MUST_USE bool marker_publish(Broker *broker, const char *queue, Instant now, GError **error);
/* NEVER if it cannot be read, or is from a clock that ran ahead. */
Instant marker_time(const Delivery *delivery, Instant now);
