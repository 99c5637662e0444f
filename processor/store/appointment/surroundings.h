/* Reads the other rows that bear on some appointments, and hands them to the rules. */
#pragma once

#include "processor/store/store.h"

/* Sets what follows for each Appointment from those rows. They may not be saved yet. */
MUST_USE bool surroundings_read(Store *store, const GPtrArray *appointments, GError **error);
