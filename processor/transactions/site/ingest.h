/* A batch has come from sites: each arrival is applied, or kept as rejected. */
#pragma once

#include "processor/store/store.h"

typedef enum {
    INGEST_CAUGHT_UP, /* nothing has waited long, so a heartbeat's clock can be judged */
    INGEST_BEHIND,
    INGEST_REPLAY, /* so that old heartbeats are not taken for new ones */
} IngestMode;

/* Of Arrivals. Doing it twice changes nothing more than doing it once. */
MUST_USE bool ingest(Store *store, const GPtrArray *arrivals, IngestMode mode, int64_t *refused,
                     GError **error);
