/* The fields by which each of the desk's lists shows a patient, and the last call to them. */
#pragma once

#include "processor/rules/appointment/appointment.h"

/* Gives the sink one row: those fields, and then these. */
void patient_fields_give(const Appointment *appointment, const Field *more, RowSink sink);
