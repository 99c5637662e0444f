/*
 * A message that no provider can take is parked, and nothing is written for it while it waits. This
 * wakes one for each probe that is due, and the rest once a provider is back.
 */
#pragma once

#include "processor/store/store.h"

MUST_USE bool unpark(Store *store, GError **error);
