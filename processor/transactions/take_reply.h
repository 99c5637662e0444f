/* Takes what a provider has told us into the database, and acts on a patient's reply. */
#pragma once

#include "processor/rules/sending/callback.h"
#include "processor/store/catalogue.h"

/* Taking one twice changes nothing, if the provider gives it an id. */
MUST_USE bool callbacks_take(Store *store, const StoredProvider *provider, const Callback *callback,
                             GError **error);
