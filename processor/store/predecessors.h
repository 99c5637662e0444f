/* Appointments that replace one another, and so inherit what the patient was told. */
#pragma once

#include "processor/store/appointments.h"

/* Empty if it replaces none. */
Id lineage_replaced_id(const Record *record);
/* Fills the record's `inherited`. `records` are those in hand, which may not be saved yet. */
MUST_USE bool lineage_inherit(Store *store, const Records *records, Record *record, GError **error);
