/* What a site's other rows tell of who came, and waking the appointments that this bears on. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* Sets that part of the `evidence` of each Appointment that has begun. */
MUST_USE bool evidence_of_sites(Store *store, const GPtrArray *appointments, Instant now,
                                GError **error);
/* After these Appointments have changed: wakes their patients' other visits, and their days'. */
MUST_USE bool evidence_wake_others(Store *store, const GPtrArray *appointments, GError **error);
/* Wakes those that wait for the site to be read so far. */
MUST_USE bool evidence_wake_site(Store *store, const char *tenant_id, Instant read_at,
                                 GError **error);
/* The ids of a batch that is due to be judged again. */
GPtrArray *evidence_lock_due(Store *store, Instant now, int64_t limit, GError **error);
