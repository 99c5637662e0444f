/* A provider tells us something unasked. */
#pragma once

#include "processor/rules/sending/callback.h"
#include "processor/rules/tenant/message_rules.h"
#include "processor/store/store.h"

/* Taking one twice changes nothing, if the provider gives it an id. */
MUST_USE bool take_callback(Store *store, const StoredProvider *provider, const Callback *callback,
                            GError **error);
