/* Changes to a provider's settings, each within STORE_RECONFIGURE(). */
#pragma once

#include "processor/providers/provider.h"
#include "processor/store/store.h"

/* Adds or replaces it. */
MUST_USE bool change_provider(Store *store, const Provider *provider, GError **error);
/* Keeps what the gateway said of its type's discovered_key, unless the provider has been changed
 * since it was asked. */
MUST_USE bool change_provider_discovered(Store *store, const Provider *asked, const char *value,
                                         GError **error);
