/* A provider says by which number its channel knows the recipient of an attempt. */
#pragma once

#include "processor/store/sending/receipts.h"

/* A STOP that has already come from the alias then holds for the number that was dialled. It does
 * nothing for a key of 0, or on a channel that has no aliases. */
MUST_USE bool learn_alias(Store *store, const char *provider, const AttemptKey *attempt,
                          int64_t alias_key, GError **error);
