/* The database has been restored from a backup. */
#pragma once

#include "processor/store/store.h"

/* Within STORE_RECONFIGURE(). `moment` is when the last worker stopped. */
MUST_USE bool restore_begin(Store *store, Instant moment, GError **error);
/* Marks as unknown what these appointments could have been sent by then. */
MUST_USE bool restore_doubt_batch(Store *store, const GPtrArray *ids, int64_t *marked,
                                  GError **error);
