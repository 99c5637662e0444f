/* Whether a patient may be told of an appointment. Each gives why not, or REASON_NONE. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* The appointment is off, over, or not firm. */
Reason eligibility_of_appointment(const Appointment *appointment);
/* The appointment may well be on, but the patient must not be written to of it, or cannot be. */
Reason eligibility_of_patient(const Appointment *appointment);
/* Either. */
Reason eligibility_of(const Appointment *appointment);
