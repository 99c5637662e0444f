/* Appointments that replace one another, and so inherit what the patient was told. */
#pragma once

#include "processor/store/appointments.h"

/* Empty if it replaces none. */
Id predecessors_replaced_id(const Appointment *appointment);
/* Fills the appointment's `inherited`. `appointments` are those in hand, which may not be saved
 * yet. */
MUST_USE bool predecessors_inherit(Store *store, const Appointments *appointments,
                                   Appointment *appointment, GError **error);
