/* The fields by which each of the desk's lists shows a patient, and the last call to them. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Gives the sink one row: those fields, and then these. */
void patient_fields_give(const Appointment *appointment, const Field *more, RowSink sink);
/* Its start on the clinic's clock. It is the day alone if the time means nothing or is in doubt. */
TimeText patient_fields_local_start(const Appointment *appointment);
