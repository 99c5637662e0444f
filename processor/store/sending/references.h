/*
 * A reference is a provider's own id for a message. WhatsApp makes it from the patient's number, so
 * that one is stored as a keyed hash, which still matches receipts and quotes.
 */
#pragma once

#include "processor/store/store.h"

/* What is stored of a reference. NULL for NULL or "". */
char *reference_as_stored(const Store *store, const char *provider, const char *reference);
/* What a person is shown of a stored one: NULL for a hash, which the provider would not know. */
const char *reference_as_shown(const char *stored);
/* Hashes some of those that schema 17 kept as they came, and says whether there are more. */
MUST_USE bool references_hash_plain(Store *store, bool *more, GError **error);
