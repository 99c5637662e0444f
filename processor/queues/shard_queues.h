/*
 * The way of sites' events to their shards' queues. They pass from the sites' exchange to one of
 * the centre's own, so that what no shard claims goes to the first, whoever else listens to sites.
 */
#pragma once

#include "common/amqp/broker.h"
#include "processor/config/centre_config.h"
#include "processor/rules/hold/shard.h"

char *shard_queue_name(const CentreConfig *config, int shard);
/* The number of the shard whose queue has that name, or 0. */
int shard_of_queue(const CentreConfig *config, const char *name);
/* The exchange that sorts events by tenant, and a tenant's key there. */
char *shard_exchange_name(const CentreConfig *config);
char *shard_binding_key(const char *tenant_id);

/* The first shard's queue, and the way to it from the sites' exchange. */
MUST_USE bool shard_queues_declare_first(Broker *broker, const CentreConfig *config,
                                         GError **error);
/* The others, as far as `count`. *declared is how far this connection has got, at first 0. */
MUST_USE bool shard_queues_declare(Broker *broker, const CentreConfig *config, int *declared,
                                   int count, GError **error);
/* A broker that 0.1.0 set up binds the first queue to every event, which would double each. */
MUST_USE bool shard_queues_drop_direct_binding(Broker *broker, const CentreConfig *config,
                                               GError **error);
