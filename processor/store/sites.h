/* What is known of each site's agent, and the resyncs that it is owed. */
#pragma once

#include "processor/rules/site/site.h"
#include "processor/store/store.h"

/* Tenant ids to Sites; all of them if `tenant_ids` is NULL. */
GHashTable *sites_read(Store *store, const GPtrArray *tenant_ids, GError **error);
/* All zeroes for a site that was never heard of. */
const Site *sites_find(GHashTable *sites, const char *tenant_id);

MUST_USE bool sites_read_one(Store *store, const char *tenant_id, Site *site, GError **error);

MUST_USE bool sites_hear(Store *store, const char *tenant_id, const Heartbeat *heartbeat,
                         bool caught_up, GError **error);
MUST_USE bool sites_note_events(Store *store, const GPtrArray *tenant_ids, GError **error);

/* When inbound last found its queue all but empty. */
MUST_USE bool sites_caught_up_at(Store *store, Instant *at, GError **error);
StoreWork sites_note_caught_up;

/* For one tenant, or all if NULL. */
MUST_USE bool sites_want_resync(Store *store, const char *tenant_id, GError **error);

typedef struct {
    char *tenant_id; /* NULL if none is wanted */
    int64_t floor;
    GPtrArray *uuids;
} ResyncOrder;

void resync_order_clear(ResyncOrder *order);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResyncOrder, resync_order_clear)
/* Each takes a ResyncOrder. The wish stands until the commands are known to be on the broker. */
StoreWork sites_next_resync;
StoreWork sites_note_resync_sent;
