/*
 * WhatsApp may know a person by other digits than were dialled, and their replies come from those.
 * Such an alias is kept as a lookup key, for as long as its attempt keeps the number.
 */
#pragma once

#include "processor/rules/contact/numbering.h"
#include "processor/store/sending/receipts.h"

/* Keeps the key, unless it is the attempt's own number or that is erased. *is_alias says which. */
MUST_USE bool aliases_add(Store *store, const AttemptKey *attempt, int64_t alias_key,
                          bool *is_alias, GError **error);
/* The attempts that reached the alias, as AttemptKeys, the latest first. */
GArray *aliases_attempts(Store *store, const char *alias, GError **error);
