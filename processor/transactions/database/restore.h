/* The database has been restored from a backup. */
#pragma once

#include "processor/rules/plan/plan_restore.h"
#include "processor/store/store.h"

/* Within STORE_RECONFIGURE(). `moment` is when the last worker stopped. */
MUST_USE bool restore_begin(Store *store, Instant moment, RestoreDoubt *doubt, GError **error);
/* Marks as unknown what these appointments could have been sent by then. */
MUST_USE bool restore_doubt_batch(Store *store, const GPtrArray *ids, RestoreDoubt doubt,
                                  int64_t *marked, GError **error);

/* Nothing is sent between the beginning and this. */
MUST_USE bool restore_end(Store *store, GError **error);
/* The same for the visits of a day that was announced while it was closed. */
MUST_USE bool restore_doubt_closure(Store *store, const Id *announcement_id, int64_t *marked,
                                    GError **error);
