/* Appointments as a clinic's staff see them: who, when, and whether the patient was reached. */
#pragma once

#include "processor/store/store.h"

/* Of these appointments' ids, in order. With `calls_only`, those whose patient should be called. */
MUST_USE bool visits_list(Store *store, const GPtrArray *ids, bool calls_only, RowSink sink,
                          GError **error);
