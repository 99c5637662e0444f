/*
 * When a visit is given to another patient, the one who expects it keeps an appointment of their
 * own, which is off. It has their details and the service that they were booked for, so it is
 * listed, hidden, rung and erased as any other is. No site knows of it.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* How the uuids of all the visit's former patients' appointments begin. */
char *former_patient_prefix(const Appointment *visit);
/* The id that its present patient's would have. Empty if they have no uuid. */
Id former_patient_id(const Appointment *visit);

/* The id of the visit that a former patient's appointment was made from. */
Id former_patient_visit_id(const Appointment *kept);
/* Whether the event names another patient than the visit has. */
bool former_patient_is_at_stake(const Appointment *visit, const Event *event);
/* The appointment that its present patient would keep, or NULL if they do not expect the visit. */
Appointment *former_patient_keeps(const Appointment *visit, Instant now);
/* Makes a stored appointment, or a new one, the same as that. */
void former_patient_copy(Appointment *to, const Appointment *kept);
