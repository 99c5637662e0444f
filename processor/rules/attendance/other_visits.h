/* What a patient's other appointments tell of one that has begun. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Whether anything could be learnt from them. */
bool other_visits_matter(const Appointment *appointment, Instant now);
/* Sets that part of each Appointment's `evidence`. Each must have its site's part already. */
void other_visits_weigh(const GPtrArray *appointments, Instant now);
