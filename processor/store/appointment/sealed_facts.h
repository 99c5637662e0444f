/* The part of an appointment's row that is sealed: its facts, and what staff wrote to its patient.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

GBytes *sealed_facts_seal(const Store *store, const Appointment *appointment);
/* Its precedence must be set. */
MUST_USE bool sealed_facts_open(const Store *store, Appointment *appointment, GBytes *sealed,
                                GError **error);
/* Without the cost of reading the rest. NULL if there is none, or `sealed` is NULL. */
char *sealed_facts_patient_name(const Store *store, const char *id, GBytes *sealed);
/* The same for the uuids of the records that were merged into the patient's. It may be empty. */
GPtrArray *sealed_facts_merged_uuids(const Store *store, const char *id, GBytes *sealed);
