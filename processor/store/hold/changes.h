/* The visits that sites have lately moved or called off, for noticing a mass change. */
#pragma once

#include "processor/rules/hold/hold.h"
#include "processor/store/store.h"

/* The Instants of those in the period, in order, leaving out what `hold` covers. It may be NULL. */
GArray *changes_in(Store *store, const char *tenant_id, Period period, const Hold *hold,
                   GError **error);
/* The upcoming visits that were not changed in the period. */
MUST_USE bool changes_count_others(Store *store, const char *tenant_id, Period period,
                                   int64_t *count, GError **error);
/* Those that it covers, and that could still be to come. */
MUST_USE bool changes_count_held(Store *store, const Hold *hold, int64_t *count, GError **error);
/* The ids of all that it covers. *digest changes if any of them is moved or called off again. */
GPtrArray *changes_held_ids(Store *store, const Hold *hold, int64_t *digest, Instant *heard_until,
                            GError **error);
/* Takes the changes to these visits as meant, but for any of which later news has come. */
MUST_USE bool changes_accept(Store *store, const GPtrArray *ids, Instant heard_until,
                             GError **error);
