#include "processor/transactions/sending/queue_jobs.h"

#include "processor/rules/sending/fair_share.h"
#include "processor/store/hold/holds.h"
#include "processor/store/sending/due.h"
#include "processor/store/tenant/catalogue.h"

static int count_of(GHashTable *counts, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, name));
}

static char *first_provider(const Store *store, const char *tenant_id)
{
    const Tenant *tenant = catalogue_tenant(store, tenant_id, NULL);
    return tenant != NULL ? tenant->rules.provider_names->pdata[0] : (char *)"";
}

static Instant horizon_of(const Store *store, const Doubts *doubts, const char *tenant_id)
{
    return doubts_horizon(doubts, catalogue_shard(store, tenant_id));
}

static Instant furthest_horizon(const Doubts *doubts)
{
    Instant furthest = NEVER;
    for (int shard = FIRST_SHARD; shard <= doubts->inbound.count; shard++)
        furthest = MAX(furthest, doubts_horizon(doubts, shard));
    return furthest;
}

static bool take_shares(Store *store, const GPtrArray *tenant_ids, const Doubts *doubts,
                        GArray *jobs, GError **error)
{
    g_autoptr(GHashTable) queued = due_count_queued(store, error);
    if (queued == NULL)
        return false;
    g_autoptr(GHashTable) sharers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tenant_ids->len; i++) {
        char *provider = first_provider(store, tenant_ids->pdata[i]);
        g_hash_table_insert(sharers, provider, GINT_TO_POINTER(count_of(sharers, provider) + 1));
    }
    for (guint i = 0; i < tenant_ids->len; i++) {
        const char *tenant_id = tenant_ids->pdata[i];
        int64_t room =
            fair_share_room(tenant_ids->len, count_of(sharers, first_provider(store, tenant_id)),
                            count_of(queued, tenant_id));
        Instant horizon = horizon_of(store, doubts, tenant_id);
        if (room > 0 && !due_lock_scheduled(store, tenant_id, horizon, room, jobs, error))
            return false;
    }
    return true;
}

static bool take_what_is_free(Store *store, const Doubts *doubts, GArray *jobs, GError **error)
{
    if (doubts_stop_tenant(doubts, HOLD_OF_CENTRE) != REASON_NONE)
        return true;
    g_autoptr(GPtrArray) tenant_ids = due_tenants(store, furthest_horizon(doubts), error);
    if (tenant_ids == NULL)
        return false;
    for (guint i = tenant_ids->len; i > 0; i--) {
        const char *tenant_id = tenant_ids->pdata[i - 1];
        if (doubts_stop_tenant(doubts, tenant_id) != REASON_NONE ||
            horizon_of(store, doubts, tenant_id) == NEVER)
            g_ptr_array_remove_index(tenant_ids, i - 1);
    }
    return tenant_ids->len == 0 || take_shares(store, tenant_ids, doubts, jobs, error);
}

bool queue_jobs_due(Store *store, GArray *jobs, GError **error)
{
    g_array_set_size(jobs, 0);
    g_auto(Doubts) doubts = {0};
    return holds_read_doubts(store, &doubts, error) &&
           take_what_is_free(store, &doubts, jobs, error) && due_mark_queued(store, jobs, error);
}

bool queue_jobs_by_hand(Store *store, GArray *jobs, GError **error)
{
    g_array_set_size(jobs, 0);
    return due_lock_by_hand(store, instant_now(), JOBS_AT_ONCE, jobs, error) &&
           due_mark_queued(store, jobs, error);
}

bool queue_jobs_lost(Store *store, GArray *jobs, GError **error)
{
    g_array_set_size(jobs, 0);
    g_auto(Doubts) doubts = {0};
    if (!holds_read_doubts(store, &doubts, error))
        return false;
    /* A worker takes a job that was queued just now to have been cleared just now. */
    ShardSet fresh = doubts_shards_where(&doubts, doubts_are_fresh);
    Instant before = doubts.now - store->config->requeue_after;
    return due_lock_queued(store, fresh, before, JOBS_AT_ONCE, jobs, error) &&
           due_mark_queued(store, jobs, error);
}

bool queue_jobs_dead(Store *store, GArray *jobs, GError **error)
{
    g_array_set_size(jobs, 0);
    return due_read_dead_letters(store, JOBS_AT_ONCE, jobs, error);
}
