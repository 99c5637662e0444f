/* A child who has no number is reached at a guardian's, where the visit's programme says so. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Puts the guardian's number into a contact that has just been read from the facts, if it applies.
 */
void guardian_fill_contact(Appointment *visit);
/* Once the visit has its programme, which may allow a guardian or may have stopped allowing one. */
void guardian_follow_programme(Appointment *visit);
