#include "processor/store/database/pool.h"

#define STORES 8
#define LONGEST_WAIT (5 * SECOND)

struct StorePool {
    GAsyncQueue *idle;
};

StorePool *store_pool_new(const CentreConfig *config)
{
    StorePool *pool = g_new(StorePool, 1);
    pool->idle = g_async_queue_new_full((GDestroyNotify)store_free);
    for (int i = 0; i < STORES; i++)
        g_async_queue_push(pool->idle, store_for_role(config, NULL));
    return pool;
}

void store_pool_free(StorePool *pool)
{
    if (pool == NULL)
        return;
    g_async_queue_unref(pool->idle);
    g_free(pool);
}

PooledStore *store_pool_take(StorePool *pool, GError **error)
{
    Store *store = g_async_queue_timeout_pop(pool->idle, LONGEST_WAIT);
    if (store == NULL) {
        error_set(error, ERROR_UNAVAILABLE, "too many requests are waiting for the database");
        return NULL;
    }
    /* The server may have closed an idle connection, which is no reason to fail a request. */
    if (store->sql != NULL && !sql_run(store->sql, "DO 0", NULL, NULL))
        g_clear_pointer(&store->sql, sql_free);
    store->pool = pool->idle;
    return store;
}

void store_pool_give_back(PooledStore *store)
{
    /* To the front, so that a quiet server keeps using one connection. */
    g_async_queue_push_front(store->pool, store);
}
