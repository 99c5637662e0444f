#include "processor/provisioning/shard_bindings.h"

#include "processor/queues/shard_queues.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/store/tenant/catalogue.h"

struct ShardBindings {
    Broker *broker;
    Store *store;
    char *exchange;
    GHashTable *found; /* binding keys to ShardSets */
    int declared;
};

static ShardSet found_for(const ShardBindings *bindings, const char *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(bindings->found, key));
}

ShardBindings *shard_bindings_read(const Management *management, Broker *broker, Store *store,
                                   GError **error)
{
    g_autofree char *exchange = shard_exchange_name(store->config);
    g_autoptr(Json) listed = NULL;
    if (!management_get(management,
                        API_PATH("exchanges", management->vhost, exchange, "bindings", "source"),
                        "columns=routing_key,destination", &listed, error))
        return NULL;
    ShardBindings *bindings = g_new0(ShardBindings, 1);
    bindings->broker = broker;
    bindings->store = store;
    bindings->exchange = g_steal_pointer(&exchange);
    bindings->found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_length(listed); i++) {
        const char *key = json_string(json_member(json_item(listed, i), "routing_key"));
        const char *queue = json_string(json_member(json_item(listed, i), "destination"));
        if (key == NULL || queue == NULL)
            continue;
        ShardSet found =
            found_for(bindings, key) | shard_set_of(shard_of_queue(store->config, queue));
        g_hash_table_insert(bindings->found, g_strdup(key), GUINT_TO_POINTER(found));
    }
    return bindings;
}

void shard_bindings_free(ShardBindings *bindings)
{
    if (bindings == NULL)
        return;
    g_free(bindings->exchange);
    g_hash_table_unref(bindings->found);
    g_free(bindings);
}

int shard_bindings_count_wrong(const ShardBindings *bindings)
{
    int wrong = 0;
    g_autoptr(GPtrArray) ids = catalogue_all_ids(bindings->store);
    for (guint i = 0; i < ids->len; i++) {
        g_autofree char *key = shard_binding_key(ids->pdata[i]);
        ShardSet own = shard_set_of(catalogue_shard(bindings->store, ids->pdata[i]));
        /* Those with no binding go to the first. */
        ShardSet found = found_for(bindings, key);
        wrong += (found != 0 ? found : shard_set_of(FIRST_SHARD)) != own;
    }
    return wrong;
}

/* A tenant that was removed and added again, or lost in a restore, may have had another shard. */
bool shard_bindings_set(ShardBindings *bindings, const char *tenant_id, GError **error)
{
    const CentreConfig *config = bindings->store->config;
    int own = catalogue_shard(bindings->store, tenant_id);
    g_autofree char *key = shard_binding_key(tenant_id);
    g_autofree char *queue = shard_queue_name(config, own);
    ShardSet found = found_for(bindings, key);
    if (!shard_queues_declare(bindings->broker, config, &bindings->declared, own, error) ||
        (!shard_set_has(found, own) &&
         !broker_bind(bindings->broker, queue, bindings->exchange, key, error)))
        return false;
    for (int shard = FIRST_SHARD; shard <= SHARD_LIMIT; shard++) {
        if (shard == own || !shard_set_has(found, shard))
            continue;
        g_autofree char *other = shard_queue_name(config, shard);
        if (!broker_unbind(bindings->broker, other, bindings->exchange, key, error))
            return false;
    }
    return true;
}

static bool note_sorted(Store *store, Instant at, bool is_idle, GError **error)
{
    return inbound_progress_note_sorted(store, at, error) &&
           (!is_idle || inbound_progress_note_empty(store, shard_set_of(FIRST_SHARD), at, error));
}

bool shard_bindings_finish(ShardBindings *bindings, GError **error)
{
    Store *store = bindings->store;
    if (!shard_queues_drop_direct_binding(bindings->broker, store->config, error))
        return false;
    Instant now = instant_now();
    QueueState first;
    return broker_queue_state(bindings->broker, store->config->inbound_queue, &first, error) &&
           STORE_TRANSACT(store, error, note_sorted, now, first.depth == 0 && first.consumers == 0);
}
