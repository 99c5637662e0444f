/* A few Stores that the threads of an HTTP server take turns with. */
#pragma once

#include "processor/store/store.h"

typedef struct StorePool StorePool;

StorePool *store_pool_new(const CentreConfig *config);
void store_pool_free(StorePool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StorePool, store_pool_free)

/* One thread's until it is given back. */
typedef Store PooledStore;

/* It fails if none comes free within a few seconds. */
PooledStore *store_pool_take(StorePool *pool, GError **error);
void store_pool_give_back(PooledStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PooledStore, store_pool_give_back)
