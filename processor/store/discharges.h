/* Discharges, kept until their summaries are in object storage. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    ClinicalTask task;
    char *summary; /* NULL if there is nothing left to do */
    char *problem; /* NULL once it is stored */
} Discharging;

/* Each takes a Discharging. */
StoreWork discharges_compose;
StoreWork discharges_note_outcome;

/* Rows of encounterId, tenantId, receivedAt, storedAt and problem, newest first. */
MUST_USE bool discharges_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                              GError **error);
