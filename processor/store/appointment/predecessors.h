/* Appointments that replace one another, and so inherit what the patient was told. */
#pragma once

#include "processor/store/store.h"

/* Fills each Appointment's `inherited`. They may not be saved yet. */
MUST_USE bool predecessors_inherit(Store *store, const GPtrArray *appointments, GError **error);
/* Sets `is_replaced`. It asks nothing unless some are voided. */
MUST_USE bool predecessors_mark_replaced(Store *store, const GPtrArray *appointments,
                                         GError **error);
