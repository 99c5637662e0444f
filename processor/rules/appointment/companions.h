/*
 * A patient's visits at one location that start within an hour of the first are one trip. Each
 * speaks of the first time, so their messages say the same, and the patient needs only one.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"

#define TRIP_LENGTH HOUR

/* How far from its start a visit may be, and still bear on it. */
Duration companions_range(const Appointment *appointment);
/* Whether it is given any. A voided visit always is, since another may have taken its place. */
bool companions_matter(const Appointment *appointment);
/* Whether both are in person, or both are remote and have the same link. */
bool companions_meet_alike(const Appointment *one, const Appointment *other);
/* Sets each Appointment's `companions`, from among those in both arrays. */
void companions_find(const GPtrArray *appointments, const GPtrArray *others);
/* When its trip begins. */
Instant companions_first_start(const Appointment *appointment);
/* Whether another visit is on in the trip, or on the day, that begins at this time. */
bool companions_are_on_near(const Appointment *appointment, Instant start);
