/* Patients whom the desk has marked "call, don't text". A mark holds for their later visits too. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* Sets each Appointment's `marked_call_only`. */
MUST_USE bool call_only_mark(Store *store, const GPtrArray *appointments, GError **error);
/* For the appointment's patient. */
MUST_USE bool call_only_set(Store *store, const Appointment *appointment, bool marked,
                            GError **error);
