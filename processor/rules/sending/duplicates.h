/*
 * Two records with one name and one phone, booked for one time, are probably one person. They are
 * never merged, but the phone gets each text once, and is not told that a visit is off while the
 * other record's is on.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Those of `others` that are the appointment's duplicates, borrowed. */
GPtrArray *duplicates_among(const Appointment *appointment, const GPtrArray *others);
bool duplicates_any_on(const GPtrArray *duplicates);
/* Whether staff must decide: it cancels a visit that is on for another record, or goes to a patient
 * whose other record has a note that stops texts. */
bool duplicates_forbid(const GPtrArray *duplicates, const Message *message);
/* The group of a duplicate's message that says the same as this one; or 0. */
int64_t duplicates_group(const GPtrArray *duplicates, const Appointment *appointment,
                         const Message *message);
