/* A delivery receipt has come. It is stored first, and applied once its attempt can be found. */
#pragma once

#include "processor/rules/sending/callback.h"
#include "processor/rules/tenant/message_rules.h"
#include "processor/store/store.h"

/* `phone` is E.164, or empty. Taking one twice changes nothing. */
MUST_USE bool take_receipt(Store *store, const StoredProvider *provider, const Callback *receipt,
                           const char *phone, GError **error);
/* Tries again those that came before the provider's answer had given their reference. */
MUST_USE bool take_receipts_unmatched(Store *store, GError **error);
