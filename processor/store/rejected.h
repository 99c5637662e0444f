/* Events that were refused, kept sealed with their reason until they are replayed or too old. */
#pragma once

#include "processor/store/arrival.h"

typedef struct {
    const char *id;
    const char *tenant_id;
    const char *routing_key;
    const char *reason;
    Instant received_at;
} Rejected;

typedef struct {
    const char *tenant_id; /* each may be NULL, or 0, for no restriction */
    const char *id;
    int64_t limit;
} RejectedFilter;

typedef void RejectedVisitor(const Rejected *rejected, void *context);

/* The same event, refused again, keeps its row and its first arrival. */
SqlBatch *rejected_rows_new(Store *store);
void rejected_rows_add(SqlBatch *rows, Store *store, const Arrival *arrival,
                       const Inspection *inspection);

/* Oldest first. The visitor must not use the store. */
MUST_USE bool rejected_list(Store *store, RejectedFilter filter, RejectedVisitor *visit,
                            void *context, GError **error);
GPtrArray *rejected_ids(Store *store, RejectedFilter filter, GError **error);
/* As Arrivals, oldest first. */
GPtrArray *rejected_read(Store *store, const GPtrArray *ids, GError **error);
MUST_USE bool rejected_remove(Store *store, const GPtrArray *ids, GError **error);
