/* How far each shard's events have been stored. */
#pragma once

#include "processor/rules/hold/shard.h"
#include "processor/store/store.h"

/* A condition on tenant_id, which takes a ShardSet. */
#define IN_SHARDS " tenant_id IN (SELECT id FROM tenant WHERE 1 << shard & ?) "

MUST_USE bool inbound_progress_read(Store *store, InboundProgress *progress, GError **error);

/* `inbound` has stored a marker that was published then. */
MUST_USE bool inbound_progress_note_marker(Store *store, int shard, Instant at, GError **error);
/* Their queues had no event then, and no consumer that could have had one in hand. */
MUST_USE bool inbound_progress_note_empty(Store *store, ShardSet shards, Instant at,
                                          GError **error);
/* Either of those above takes this back. */
MUST_USE bool inbound_progress_note_unreachable(Store *store, ShardSet shards, Instant at,
                                                GError **error);
/* By then, every tenant's events were bound for its own shard. */
MUST_USE bool inbound_progress_note_sorted(Store *store, Instant at, GError **error);

/* Within STORE_RECONFIGURE(): the shard with the fewest tenants, which may be a new one. */
MUST_USE bool inbound_progress_deal(Store *store, int64_t *shard, GError **error);

/* The names of the servers that a scheduler cannot reach, as a list; or NULL. */
MUST_USE bool inbound_progress_note_servers_down(Store *store, const char *names, GError **error);
GPtrArray *inbound_progress_servers_down(Store *store, GError **error);
