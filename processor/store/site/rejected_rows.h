/* Keeping refused events, within rejected_quota for each tenant and for unknown ones together. */
#pragma once

#include "processor/queues/arrival.h"
#include "processor/store/store.h"

typedef struct RejectedRows RejectedRows;

RejectedRows *rejected_rows_new(Store *store);
void rejected_rows_free(RejectedRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RejectedRows, rejected_rows_free)

/* Borrows all three. The same event, refused again, keeps its row and its first arrival. */
void rejected_rows_add(RejectedRows *rows, const Arrival *arrival, const Route *route,
                       const char *reason);
/* Stores those that have room, and counts the others. */
MUST_USE bool rejected_rows_finish(RejectedRows *rows, GError **error);

typedef struct {
    char tenant_id[TENANT_ID_LIMIT + 1]; /* empty for unknown tenants */
    int64_t events;
    Instant last_at;
} Overflow;

/* What has not been kept, as Overflows. */
GArray *rejected_rows_overflows(Store *store, GError **error);
