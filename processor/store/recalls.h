/* Messages that their gateways are to be asked about, or to take back. */
#pragma once

#include "processor/rules/sending/same_day.h"
#include "processor/store/store.h"

/* Those that are due, as AppointmentMessages. It passes over any that another has locked. */
GArray *recalls_lock_due(Store *store, int64_t limit, GError **error);
/* Sets when to ask again. NEVER gives up. */
MUST_USE bool recalls_try_at(Store *store, const Message *message, Instant at, GError **error);
