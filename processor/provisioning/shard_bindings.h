/* Binds each tenant's events to its shard's queue, and to no other. */
#pragma once

#include "processor/provisioning/management.h"
#include "processor/store/store.h"

typedef struct ShardBindings ShardBindings;

/* Reads those that the broker has. It borrows the connection and the store. */
ShardBindings *shard_bindings_read(const Management *management, Broker *broker, Store *store,
                                   GError **error);
void shard_bindings_free(ShardBindings *bindings);

/* The tenants that are not bound to their own shard alone. It needs no connection. */
int shard_bindings_count_wrong(const ShardBindings *bindings);
MUST_USE bool shard_bindings_set(ShardBindings *bindings, const char *tenant_id, GError **error);
/* Once every tenant's is set: notes the time, until which the first queue had anyone's events. */
MUST_USE bool shard_bindings_finish(ShardBindings *bindings, GError **error);
