/* Delivery limits and dead-lettering. They are policies, since a queue's arguments cannot change.
 */
#pragma once

#include "processor/provisioning/management.h"
#include "processor/store/store.h"

/* Refuses if the commands' policy would take in a queue that is someone else's. */
MUST_USE bool policies_set_external(const Management *management, const Store *store,
                                    GError **error);
MUST_USE bool policies_set_internal(const Management *management, const CentreConfig *config,
                                    GError **error);
