/* Messages that were dropped because another said the same, when that one then goes wrong. */
#pragma once

#include "processor/store/store.h"

/* The message that covered the group never went, so each of the others goes if it still holds. */
MUST_USE bool combined_reopen(Store *store, int64_t group, GError **error);
/* It went, and was not delivered. Each of the others has failed with it. */
MUST_USE bool combined_fail(Store *store, int64_t group, GError **error);
