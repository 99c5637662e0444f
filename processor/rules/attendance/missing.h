/* Who is still missing: how long they stay on the overdue list, and their details with them. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Whether staff may look for the patient at all. One with no phone may be sought in other ways. */
bool missing_may_be_sought(const Appointment *appointment);
/* Whether it belongs on the overdue list, if no call hides it. */
bool missing_is_overdue(const Appointment *appointment, Instant now);
/* Until when its tenant's keep_missing needs its details; or NEVER. */
Instant missing_kept_until(const Appointment *appointment);
/* Whether a past visit whose details are erased should take them back from this event. */
bool missing_wants_details(const Appointment *appointment, const Facts *stated, Instant now);
