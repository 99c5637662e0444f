/* Events that were refused are taken in again. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    int64_t found;
    int64_t refused;
} Replayed;

/* One that is refused again is stored again, in the same transaction. */
MUST_USE bool replay_rejected(Store *store, const GPtrArray *ids, Replayed *replayed,
                              GError **error);
