/*
 * WhatsApp may know a person by other digits than were dialled, and their replies come from those.
 * Such an alias is kept as a lookup key, for as long as its attempt keeps the number.
 */
#pragma once

#include "processor/rules/contact/numbering.h"
#include "processor/store/receipts.h"

/* Keeps the alias, unless it is the attempt's own number. *is_news says that no other attempt to
 * that number has had it. */
MUST_USE bool aliases_add(Store *store, const AttemptKey *attempt, int64_t alias_key, bool *is_news,
                          GError **error);
/* The attempts that reached the alias, as AttemptKeys, the latest first. */
GArray *aliases_attempts(Store *store, const char *alias, GError **error);
