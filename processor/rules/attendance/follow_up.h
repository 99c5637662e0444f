/* Bringing back a patient who has missed a visit: by a ladder of texts, and by calls. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Whether its rules have a ladder, and had it before the visit fell due. */
bool follow_up_has_ladder(const Appointment *appointment);
/* When its site should have typed in the visits of that day. */
Instant follow_up_paper_in_at(const Appointment *appointment, Instant day);
/* When this step is due, counted from 0. It waits for paper to be typed in. */
Instant follow_up_step_at(const Appointment *appointment, int step);
/* Why the patient is no longer sought for this visit, or REASON_NONE. */
Reason follow_up_why_ended(const Appointment *appointment);
/* When the day has passed on which the patient said that they would come; or NEVER. */
Instant follow_up_promise_ends(const Appointment *appointment);
/* Until when its details are needed for following up; or NEVER. */
Instant follow_up_ends_at(const Appointment *appointment);
/* Once it is judged. Retention counts from the end, so that a slip can still be mended. */
void follow_up_note_end(Appointment *appointment, Instant now);

/* Until when a call keeps it off the overdue list: NEVER, a time, or INSTANT_MAX. */
Instant follow_up_hidden_until(const Appointment *appointment);
