/* When and how a visit is kept. A return date or an all-day booking has a day and no time. */
#pragma once

#include "processor/rules/appointment/appointment.h"

bool visit_time_is_day_only(const Appointment *visit);
/* Whether its texts name no time: it has none, or its clinic books by the day. */
bool visit_time_goes_by_day(const Appointment *visit);
/* The patient is not late until then: its start, or the end of its day if it has no time. */
Instant visit_time_due_by(const Appointment *visit);
/* Whether a start that the visit has, or once had, is a day alone. */
bool visit_time_lacks_hour(const Appointment *visit, Instant start);
/* As visit_time_due_by(), for such a start. */
Instant visit_time_due_by_start(const Appointment *visit, Instant start);
/* Such a start for staff to read: "2027-03-10 09:00", "2027-03-10" or "no date". */
TimeText visit_time_format(const Appointment *visit, Instant start);
/* The hour at which its texts go, which is set only if it goes by the day. */
TimeOfDay visit_time_reminding_hour(const Appointment *visit);
/* Whether it is by phone or video, so that the patient must not travel. */
bool visit_time_is_remote(const Appointment *visit);
