/* A site is asked for its whole state. The wish stands until the commands are on the broker. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    char *tenant_id; /* NULL if none is wanted */
    int64_t floor;
    GPtrArray *uuids;
} ResyncOrder;

void resync_order_clear(ResyncOrder *order);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResyncOrder, resync_order_clear)

MUST_USE bool request_resync_begin(Store *store, ResyncOrder *order, GError **error);
MUST_USE bool request_resync_end(Store *store, const ResyncOrder *order, GError **error);
