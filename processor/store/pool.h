/* A few Stores that the threads of an HTTP server take turns with. */
#pragma once

#include "processor/store/store.h"

typedef struct StorePool StorePool;

StorePool *store_pool_new(const CentreConfig *config);
void store_pool_free(StorePool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StorePool, store_pool_free)

/* As store_transact(). It fails if no Store comes free within a few seconds. */
MUST_USE bool store_pool_transact(StorePool *pool, StoreWork *work, void *context, GError **error);
