/* A person takes it on themselves that what a hold doubts is right. */
#pragma once

#include "processor/rules/hold/hold.h"
#include "processor/store/store.h"

/* ERROR_MISSING unless a hold that is in force has this id. */
MUST_USE bool release_hold_find(Store *store, const char *id, Hold *hold, GError **error);
/* It makes transactions of its own, since a mass change takes several. */
MUST_USE bool release_hold(Store *store, const Hold *hold, GError **error);
