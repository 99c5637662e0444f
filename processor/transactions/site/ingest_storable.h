/* One event that the database will never take must not hold up the batch that it came in. */
#pragma once

#include "processor/transactions/site/ingest.h"

/* As ingest(). A batch that is refused is halved until the event at fault can be kept as rejected.
 */
MUST_USE bool ingest_storable(Store *store, const GPtrArray *arrivals, IngestMode mode,
                              int64_t *refused, GError **error);
