/* The scheduler's queries. Each goes by an index, so its cost follows what is due. */
#pragma once

#include "processor/rules/hold/shard.h"
#include "processor/store/store.h"

/* The ids of the tenants that have something due. */
GPtrArray *due_tenants(Store *store, Instant now, GError **error);
/* Tenants' ids to how many they have queued. */
GHashTable *due_count_queued(Store *store, GError **error);
/* These append SendJobs. The first three lock their messages, passing over locked ones. */
MUST_USE bool due_lock_scheduled(Store *store, const char *tenant_id, Instant now, int64_t limit,
                                 GArray *jobs, GError **error);
MUST_USE bool due_lock_by_hand(Store *store, Instant now, int64_t limit, GArray *jobs,
                               GError **error);
MUST_USE bool due_lock_queued(Store *store, ShardSet shards, Instant before, int64_t limit,
                              GArray *jobs, GError **error);
MUST_USE bool due_read_dead_letters(Store *store, int64_t limit, GArray *jobs, GError **error);
MUST_USE bool due_mark_queued(Store *store, const GArray *jobs, GError **error);
/* The lists of providers on which any message is parked. */
GPtrArray *due_parking_places(Store *store, GError **error);
/* Makes due so many of those on that list: the untried first, and then the longest ago tried. */
MUST_USE bool due_unpark(Store *store, const char *providers, int64_t limit, GError **error);
/* They stay failed, and leave the dead letters. *discarded is how many were still there. */
MUST_USE bool due_discard_dead_letters(Store *store, const GArray *jobs, int64_t *discarded,
                                       GError **error);
MUST_USE bool due_mark_dead_letters_published(Store *store, const GArray *jobs, GError **error);
/* The ids of the appointments with a waiting message that could have gone by then. */
GPtrArray *due_appointments_by(Store *store, Instant moment, bool notices_too, GError **error);
