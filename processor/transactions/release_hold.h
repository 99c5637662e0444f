/* A person takes it on themselves that what a hold doubts is right. */
#pragma once

#include "processor/rules/hold/hold.h"
#include "processor/store/store.h"
#include "processor/transactions/progress.h"

/* ERROR_MISSING unless a hold that is in force has this id. */
MUST_USE bool release_hold_find(Store *store, const char *id, Hold *hold, GError **error);
/* One batch. A mass change takes several. */
MUST_USE bool release_hold(Store *store, const Hold *found, Progress *progress, GError **error);
