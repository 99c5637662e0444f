/* A message in the words that one provider would send. */
#pragma once

#include "processor/providers/provider.h"
#include "processor/rules/appointment/appointment.h"

/* Sets `text` and `approved`. False if the provider has no words for it. */
bool wording_for(const Provider *provider, const Appointment *appointment, const Message *message,
                 Instant now, Outgoing *outgoing);
/* The first on its route that has words for it, borrowed from the cache; or NULL. */
const Provider *wording_by_first(ProviderCache *cache, int64_t edition,
                                 const Appointment *appointment, const Message *message,
                                 Instant now, Outgoing *outgoing);
