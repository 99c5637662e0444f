/*
 * Visits that are booked, moved or cancelled together, such as a weekly series. The notice of the
 * first says how many more there are, and the patient needs no other.
 */
#pragma once

#include "processor/rules/hold/doubts.h"

/*
 * For a notice that is due. It is deferred if that of an earlier visit must go first. Otherwise it
 * is given the `more` that it speaks for. `in_hand` has the patient's other coming Appointments.
 * Gives the borrowed Messages that it covers.
 */
GPtrArray *series_arrange(const Appointment *appointment, Message *notice, const GPtrArray *in_hand,
                          const Doubts *doubts);
/* Once the notice's attempt has begun. */
void series_cover(const GPtrArray *covered, const Message *notice);
