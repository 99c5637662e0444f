/* Sites' running tallies. Whoever changes or counts one holds its row's lock until the commit. */
#pragma once

#include "processor/rules/site/running_tally.h"
#include "processor/store/store.h"

typedef struct {
    const char *tenant_id;
    TallyEntry before;
    TallyEntry after;
} TallyChange;

/* An array of them, for rows that are saved in this transaction. */
MUST_USE bool tallies_follow(Store *store, const GArray *changes, GError **error);

typedef struct {
    Instant cutoff;
    Tally tally; /* the answer */
} TallyRequest;

/* Answers a table of tenants' ids to TallyRequests. */
MUST_USE bool tallies_read(Store *store, GHashTable *requests, GError **error);
/* So that the next request counts the rows. */
MUST_USE bool tallies_drop(Store *store, const char *tenant_id, GError **error);
