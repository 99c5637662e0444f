/* Erasing what is no longer needed, a small batch at a time. */
#pragma once

#include "processor/store/store.h"

/* One batch of each kind of purge. Takes a bool *, which tells whether there is more to do. */
StoreWork retention_purge;
/* The numbers and words that were sent for these appointments. */
MUST_USE bool retention_erase_texts(Store *store, const GPtrArray *appointment_ids, GError **error);

/* Those from this number that name no appointment, and may be this tenant's. */
MUST_USE bool retention_erase_replies(Store *store, const char *tenant_id, const char *phone,
                                      GError **error);

/* A patient's alerts and discharges, apart from those whose work is not done. */
MUST_USE bool retention_erase_clinical(Store *store, const char *tenant_id,
                                       const GPtrArray *person_keys, GError **error);

typedef struct {
    const char *tenant_id;
    int64_t erased;
    bool more;
} Removal;

/* Each takes a Removal. The first and last go through store_reconfigure(). */
StoreWork removal_begin;
StoreWork removal_erase_batch;
StoreWork removal_finish;
