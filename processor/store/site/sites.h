/* What is known of each site's agent, and the resyncs and terms that it is owed. */
#pragma once

#include "processor/rules/site/site.h"
#include "processor/store/store.h"

/* Tenant ids to Sites; all of them if `tenant_ids` is NULL. */
GHashTable *sites_read(Store *store, const GPtrArray *tenant_ids, GError **error);
/* All zeroes for a site that was never heard of. */
const Site *sites_find(GHashTable *sites, const char *tenant_id);

MUST_USE bool sites_read_one(Store *store, const char *tenant_id, Site *site, GError **error);

/* For one tenant, or all if NULL. */
MUST_USE bool sites_want_resync(Store *store, const char *tenant_id, GError **error);

/* With a Site for each id, stored or not. */
GHashTable *sites_lock(Store *store, const GPtrArray *tenant_ids, GError **error);
MUST_USE bool sites_save(Store *store, GHashTable *sites, GError **error);
/* The ids of none or one. It is at random, so that no failure blocks the rest. */
GPtrArray *sites_pick_owed(Store *store, GError **error);
/* The uuids that are in its tally from `since`. */
GPtrArray *sites_live_uuids(Store *store, const char *tenant_id, Instant since, GError **error);
MUST_USE bool sites_newest_version(Store *store, const char *tenant_id, int64_t *version,
                                   GError **error);
MUST_USE bool sites_note_resync_sent(Store *store, const char *tenant_id, GError **error);
MUST_USE bool sites_note_terms_sent(Store *store, const char *tenant_id, GError **error);
/* Drops the wish for them, which the site's next heartbeat makes again. */
MUST_USE bool sites_put_off_terms(Store *store, const char *tenant_id, GError **error);
