/* OpenMRS has merged two records, and may have left the patient with only one of their numbers. */
#pragma once

#include "processor/store/store.h"

/*
 * Each opt-out that held for either record now holds for the patient's number too. It is done once
 * for each merge, so a number that is corrected later inherits nothing. Call it before the changed
 * Appointments are planned and saved, while the database has the records as they were.
 */
MUST_USE bool follow_merges(Store *store, const GPtrArray *appointments, GError **error);
