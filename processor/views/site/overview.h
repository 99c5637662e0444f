/* How the centre and its sites are doing, for `status`, the dashboard and the metrics. */
#pragma once

#include "processor/rules/access/access.h"
#include "processor/rules/hold/shard.h"
#include "processor/store/sending/send_limits.h"

#define INBOUND_LATE (15 * SECOND)

typedef struct {
    const Store *store;
    SendLimits *limits;
    GHashTable *sites;
    InboundProgress inbound;
    GArray *holds;
    GHashTable *shared_phones;
    const Access *reader; /* NULL for the command line */
} Overview;

/* Of the centre and those tenants. It lasts until the store's next transaction. */
MUST_USE bool overview_take(Overview *overview, Store *store, const GPtrArray *tenant_ids,
                            GError **error);
void overview_clear(Overview *overview);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overview, overview_clear)

/* When `inbound` last had nothing of that shard waiting. Its sites are shown as they were then. */
Instant overview_caught_up_at(const Overview *overview, int shard);

/* Worst first. `limit` may be 0. */
void overview_list_sites(const Overview *overview, const GPtrArray *tenant_ids, int64_t limit,
                         RowSink sink);
void overview_list_providers(const Overview *overview, int64_t limit, RowSink sink);

/* How many of the tenant's numbers get nothing because they are shared. */
int64_t overview_shared_phones(const Overview *overview, const char *tenant_id);
