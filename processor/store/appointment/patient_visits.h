/* One visit that a member of staff names, locked together with its patient's others. */
#pragma once

#include "processor/store/access/hidden.h"
#include "processor/store/appointment/appointments.h"

typedef struct {
    const char *tenant_id;
    const char *uuid;
    const Hidden *hidden;
} NamedVisit;

/*
 * ERROR_MISSING if there is none, or it is hidden. The others include hidden ones, since what is
 * learnt of a patient holds for all their visits.
 */
Appointments *patient_visits_lock(Store *store, NamedVisit named, Appointment **visit,
                                  GError **error);
/* The ids of the person's appointments, with those of `ids` that are stored. */
GPtrArray *patient_visits_by_keys(Store *store, const char *tenant_id, const GPtrArray *person_keys,
                                  const GPtrArray *ids, GError **error);
/* The ids of the visit and its patient's others. For one known only by name, all with the number.
 */
GPtrArray *patient_visits_of(Store *store, const Appointment *visit, GError **error);
