/* Whether the patient came. Days are wall times of their midnight. */
#pragma once

#include "processor/rules/appointment/appointment.h"

Instant attendance_day(const Appointment *appointment);
Instant attendance_day_end(const Appointment *appointment);
/* From when it can be missed. */
Instant attendance_verdict_at(const Appointment *appointment);
/* After this, its site no longer tells of a visit. */
Instant attendance_watch_end(const Appointment *appointment);
/* By its own status. */
bool attendance_has_arrived(const Appointment *appointment);
/* The day of the first visit that counts for it, or NEVER. */
Instant attendance_came_on(const Appointment *appointment);

Attendance attendance_of(const Appointment *appointment, Instant now);
/* Brings its `verdict` up to date. One whose details are erased keeps what it had. */
void attendance_judge(Appointment *appointment, Instant now);
