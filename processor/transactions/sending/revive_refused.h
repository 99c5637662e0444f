/* A run of refusals has opened a circuit, so the first messages of the run failed wrongly. */
#pragma once

#include "processor/store/store.h"

/* Puts a batch of them back to wait for the provider. */
MUST_USE bool revive_refused(Store *store, GError **error);
