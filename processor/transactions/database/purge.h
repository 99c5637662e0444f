/* Retention periods have ended. */
#pragma once

#include "processor/store/store.h"

/* One batch of each kind. */
MUST_USE bool purge(Store *store, bool *more, GError **error);
