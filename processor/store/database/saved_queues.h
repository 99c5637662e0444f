/* Whether messages that `broker save` kept are still to be put back, as every machine can see. */
#pragma once

#include "processor/store/store.h"

MUST_USE bool saved_queues_note(Store *store, bool are_waiting, GError **error);
MUST_USE bool saved_queues_are_waiting(Store *store, bool *are_waiting, GError **error);
