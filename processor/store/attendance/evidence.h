/* What a site's other rows tell of who came, and waking the appointments that this bears on. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* Sets that part of the `evidence` of each Appointment that has begun. */
MUST_USE bool evidence_of_sites(Store *store, const GPtrArray *appointments, Instant now,
                                GError **error);
/* After these Appointments have changed: wakes their patients' other visits, and their days'. */
MUST_USE bool evidence_wake_others(Store *store, const GPtrArray *appointments, GError **error);
/* For a table of tenants' ids to Sites: wakes those that wait for theirs to be read so far. */
MUST_USE bool evidence_wake_sites(Store *store, GHashTable *sites, GError **error);
/* The ids of a batch that is due to be judged again. */
GPtrArray *evidence_lock_due(Store *store, Instant now, int64_t limit, GError **error);
