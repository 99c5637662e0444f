/* Something that plans depend on has changed, so stored appointments are planned again. */
#pragma once

#include "processor/store/progress.h"
#include "processor/store/store.h"

/* Every tenant's appointments with this number: a few at once, and many by replan_phone_batch().
 * None is sent on its old plan meanwhile, since each attempt plans its appointment again. */
MUST_USE bool replan_phone(Store *store, const char *phone, GError **error);
MUST_USE bool replan_phone_batch(Store *store, bool *more, GError **error);
/* One batch, of this tenant or any that needs it. Its place is stored, so anyone can carry on. */
MUST_USE bool replan_batch(Store *store, const char *tenant_id, Progress *progress, GError **error);

MUST_USE bool replan_ids(Store *store, const GPtrArray *ids, GError **error);
/* A batch of those that time, or news of other rows, may give another attendance. */
MUST_USE bool replan_for_attendance(Store *store, bool *more, GError **error);
/* Counts the patients on the numbers of these saved Appointments. If one has too many from now on,
 * its tenant is planned again. */
MUST_USE bool replan_if_phones_shared(Store *store, const GPtrArray *saved, GError **error);
