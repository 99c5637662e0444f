/* Takes a batch of arrivals into the database: each is applied, or kept as rejected. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    const GPtrArray *arrivals;
    bool replay;    /* so that old heartbeats are not taken for new ones */
    bool caught_up; /* nothing has waited long, so a heartbeat's clock can be judged */
    int64_t refused;
} Ingestion;

/* Takes an Ingestion. Doing it twice changes nothing more than doing it once. */
StoreWork ingest;
