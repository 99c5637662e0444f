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
