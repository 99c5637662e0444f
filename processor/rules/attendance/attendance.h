/* Whether the patient came. Days are wall times of their midnight. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/site/site.h"

/* These two are of its first day, if it has several. */
Instant attendance_day(const Appointment *appointment);
Instant attendance_day_end(const Appointment *appointment);
Instant attendance_last_day_end(const Appointment *appointment);
/* From when it can be missed. */
Instant attendance_verdict_at(const Appointment *appointment);
/* After this, its site no longer tells of a visit. */
Instant attendance_watch_end(const Appointment *appointment);
/* Whether the centre first heard of it, from a site's past, after its watched days. */
bool attendance_predates_watch(const Appointment *appointment);
/* The day on which its own status says that the patient came, or NEVER. */
Instant attendance_arrived_on(const Appointment *appointment);
/* Whether its programme names the encounters that count, so that coming for other care does not. */
bool attendance_counts_own_care(const Appointment *appointment);
/* The day of the first visit that counts for it, or NEVER. */
Instant attendance_came_on(const Appointment *appointment);

/* Whether its site's records can say anything of it: it has begun, and still has its details. */
bool attendance_needs_evidence(const Appointment *appointment, Instant now);
/* Sets the site's part of its `evidence`. True if the turnout of its day is then needed too. */
bool attendance_weigh_site(Appointment *appointment, const Site *site, Instant restored_at,
                           Instant now);

/* By what OpenMRS has alone, as if nobody had rung the patient. */
Attendance attendance_by_records(const Appointment *appointment, Instant now);
Attendance attendance_of(const Appointment *appointment, Instant now);
/* Brings its `verdict` up to date. One whose details are erased keeps what it had. */
void attendance_judge(Appointment *appointment, Instant now);
/* Judges one whose details have just been erased. True, once, if it joins the lasting counts. */
bool attendance_count_if_erased(Appointment *appointment, Instant now);
