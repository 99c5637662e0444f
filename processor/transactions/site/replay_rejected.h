/* Events that were refused are taken in again. */
#pragma once

#include "processor/store/store.h"

#define REPLAY_BATCH 100

typedef struct {
    int64_t found;
    int64_t refused;
} Replayed;

/* One that is refused again is stored again, in the same transaction. */
MUST_USE bool replay_rejected(Store *store, const GPtrArray *ids, Replayed *replayed,
                              GError **error);
/* One batch of those that came while their tenant was set aside, if it no longer is. */
MUST_USE bool replay_rejected_of_mended(Store *store, bool *more, GError **error);
