/* Sync files from sites with no link: stored whole, then applied a part at a time. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    GBytes *contents;
    const char *tenant_id; /* if it must be this tenant's */
    ClinicalTask task;     /* from here on, the outcome */
    int64_t events;
    bool is_new;
} Importing;

/* Takes an Importing. */
StoreWork sync_batches_import;

typedef struct {
    ClinicalTask task;
    bool more;
} Applying;

/* Takes an Applying. */
StoreWork sync_batches_apply_part;

/* Rows of batchId, tenantId, receivedAt, events, rejected and appliedAt, newest first. */
MUST_USE bool sync_batches_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                                GError **error);
