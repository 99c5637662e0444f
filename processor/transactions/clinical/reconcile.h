/* A look for safety findings. Each opens when its cause is first seen, and closes when that goes.
 */
#pragma once

#include "processor/store/store.h"

MUST_USE bool reconcile(Store *store, GError **error);
