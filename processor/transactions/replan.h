/* Planning stored appointments again: after a tenant's settings change, a restore, or a resend. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    const char *tenant_id; /* NULL for any tenant that needs it */
    int64_t count;         /* in the last batch */
    bool more;
} Replanning;

/* One batch. Its place is stored, so whoever comes next carries on. Takes a Replanning. */
StoreWork replan_batch;

/* Every tenant's appointments with this number, within a transaction. */
MUST_USE bool replan_phone(Store *store, const char *phone, GError **error);

/* Marks as unknown what could have been sent by `moment`. Returns how many, or -1. */
int64_t replan_after_restore(Store *store, Instant moment, GError **error);

/* Makes these Jobs' failed or unknown messages go again. Returns how many still hold, or -1. */
int64_t replan_resend(Store *store, const GArray *jobs, GError **error);
