/* Events that were refused, kept sealed with their reason until they are replayed or too old. */
#pragma once

#include "processor/queues/arrival.h"
#include "processor/store/store.h"

typedef struct {
    const char *id;
    const char *tenant_id;
    const char *routing_key;
    const char *reason;
    Instant received_at;
    const char *kind; /* critical_result, clinical, heartbeat or appointment */
} Rejected;

/* clang-format off */
#define REJECTED_FIELDS(rejected)                                                                  \
    {"id", as_text((rejected)->id)},                                                               \
    {"tenantId", as_text((rejected)->tenant_id)},                                                  \
    {"routingKey", as_text((rejected)->routing_key)},                                              \
    {"kind", as_text((rejected)->kind)},                                                           \
    {"receivedAt", as_time((rejected)->received_at)},                                              \
    {"reason", as_text((rejected)->reason)}
/* clang-format on */

typedef struct {
    const char *tenant_id; /* each may be NULL, or 0, for no restriction */
    const char *id;
    int64_t limit;
    bool critical_only;
    bool newest_first;
} RejectedFilter;

/* In SQL: one for which nobody has been paged, and somebody should have been. */
#define IS_CRITICAL_RESULT "is_critical = 1"

typedef void RejectedVisitor(const Rejected *rejected, void *context);
/* Its context is a RowSink. */
RejectedVisitor rejected_give_row;

/* Oldest first. The visitor must not use the store. */
MUST_USE bool rejected_list(Store *store, RejectedFilter filter, RejectedVisitor *visit,
                            void *context, GError **error);
/* `tenant_id` may be NULL. */
MUST_USE bool rejected_count(Store *store, const char *tenant_id, int64_t *count, GError **error);
GPtrArray *rejected_ids(Store *store, RejectedFilter filter, GError **error);
/* The ids of some that came while their tenant was set aside, which it no longer is. */
GPtrArray *rejected_lock_of_mended(Store *store, int64_t limit, GError **error);
/* As Arrivals, oldest first. */
GPtrArray *rejected_read(Store *store, const GPtrArray *ids, GError **error);
MUST_USE bool rejected_remove(Store *store, const GPtrArray *ids, GError **error);
