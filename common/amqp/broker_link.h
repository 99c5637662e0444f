/* A broker connection that a daemon's thread keeps up, with backoff, and reports on. */
#pragma once

#include "common/amqp/broker.h"
#include "common/base/dependency.h"

/* Runs on each new connection: declares, consumes. */
typedef bool BrokerGreeting(Broker *broker, const void *context, GError **error);

typedef struct {
    const BrokerTarget *target;
    const char *purpose;
    BrokerGreeting *greet; /* or NULL */
    const void *context;
    Dependency *dependency; /* owned */
    Broker *broker;         /* NULL while it is down */
} BrokerLink;

/* Connects if it is down and a try is due. True if it is connected. */
bool broker_link_connect(BrokerLink *link);
/* Pumps, or sleeps as long while it is down. False if it is down now. */
bool broker_link_pump(BrokerLink *link, Duration wait);
/* Drops the connection after a failed call. */
void broker_link_fail(BrokerLink *link, const GError *cause);
void broker_link_clear(BrokerLink *link);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BrokerLink, broker_link_clear)
