/* Messages that their gateways are to be asked about, or to take back. */
#pragma once

#include "processor/rules/sending/same_day.h"
#include "processor/store/store.h"

/* Locks the due recalls, as AppointmentMessages, and skips any that are already locked. */
GArray *recalls_lock_due(Store *store, int64_t limit, GError **error);
/* Sets when to ask again. NEVER gives up. */
MUST_USE bool recalls_try_at(Store *store, const Message *message, Instant at, GError **error);
