/* When an appointment was booked, and the days that it takes. Days are wall times of midnight. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* An end that is further than this from the start is taken for a typing slip. */
#define LONGEST_BOOKING (90 * DAY)

Instant booking_first_day(const Appointment *appointment);
/* The same as its first day, unless it lasts for several. */
Instant booking_last_day(const Appointment *appointment);
/* Its start, if it has no end that can be believed. */
Instant booking_end(const Appointment *appointment);
/* Its start for staff to read. It is the day alone if it has no time, or its time is in doubt. */
TimeText booking_shown_start(const Appointment *appointment);
/* The day on which it was booked, or else moved to the day that it has; NEVER if that is unknown.
 */
Instant booking_made_on(const Appointment *appointment);

/* Whether it is a walk-in that was booked on its own day, so that the patient is there already. */
bool booking_is_walk_in(const Appointment *appointment);
/* Whether it is a walk-in or was booked on its own day, and a visit is recorded on that day. */
bool booking_has_walked_in(const Appointment *appointment);
/* Whether `later` was booked because `missed` was missed, and is not simply the next of a series.
 */
bool booking_makes_up_for(const Appointment *later, const Appointment *missed);
