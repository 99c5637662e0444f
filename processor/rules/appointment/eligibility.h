/* What stands in the way of telling a patient about an appointment. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* The appointment is off, over, or not firm. */
Reason obstacle_in_appointment(const Record *record);
/* The patient must not be written to, or cannot be. */
Reason obstacle_in_patient(const Record *record);
