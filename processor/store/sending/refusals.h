/* What providers have refused, where the fault may not have been the patient's. */
#pragma once

#include "processor/store/replies/opt_outs.h"

/* AppointmentMessages that failed at the start of a run which then opened a circuit. */
GArray *refusals_to_revive(Store *store, const char *provider, Instant from, int64_t limit,
                           GError **error);
/* Opt-outs that Africa's Talking's blacklist may have caused, since no STOP is on record. */
MUST_USE bool refusals_list_doubtful_opt_outs(Store *store, const char *tenant_id, int64_t limit,
                                              RowSink sink, GError **error);
