/* What is stored of the centre's own clock, and the mending of times that it got wrong. */
#pragma once

#include "processor/rules/hold/centre_clock.h"
#include "processor/store/store.h"

MUST_USE bool clock_readings_note(Store *store, Instant now, ClockVerdict verdict, GError **error);
MUST_USE bool clock_readings_count_witnesses(Store *store, Witnesses *witnesses, GError **error);
MUST_USE bool clock_readings_dismiss_witnesses(Store *store, GError **error);

/*
 * Brings back a batch of the times that only a clock running ahead can have written. `step` starts
 * at 0 and is moved on, and *more is false once all are done and every tenant is to be planned
 * again.
 */
MUST_USE bool clock_readings_mend(Store *store, guint *step, bool *more, GError **error);
