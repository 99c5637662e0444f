/* Delivery receipts. Each is stored first, and applied as soon as its attempt can be found. */
#pragma once

#include "processor/rules/sending/callback.h"
#include "processor/store/catalogue.h"

/* `phone` is E.164, or empty. Taking one twice changes nothing. */
MUST_USE bool receipts_take(Store *store, const StoredProvider *provider, const Callback *receipt,
                            const char *phone, GError **error);

/* Tries again those that came before the send call had given their reference. */
StoreWork receipts_match_waiting;
