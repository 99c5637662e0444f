/* Puts back what `broker save` kept, for `init`. */
#pragma once

#include "processor/provisioning/management.h"
#include "processor/store/store.h"

/*
 * Only what a queue lacks is published, so it can be repeated, also on the broker that was saved.
 * The file is removed once the brokers have confirmed all of it. The vhosts must exist, and are
 * left closed.
 */
MUST_USE bool broker_load(Store *store, const Management *external, const Management *internal,
                          GError **error);
