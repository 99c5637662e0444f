/* All that the centre holds on one person at one clinic. Nothing in it is hidden. */
#pragma once

#include "common/base/json.h"
#include "processor/store/appointment/appointments.h"

typedef struct {
    const char *tenant_id;
    const char *named; /* an identifier, or the patient's uuid */
    Appointments *visits;
    GPtrArray *ids;  /* of those visits, in order of start */
    GPtrArray *keys; /* by which the patient is known */
} PatientRecord;

/* Fills the members after the first two. An identifier that several records have is refused. */
MUST_USE bool patient_record_find(Store *store, PatientRecord *record, GError **error);
void patient_record_clear(PatientRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PatientRecord, patient_record_clear)

/* Adds the members that docs/patients.md lists, but for `rejectedEvents`. */
MUST_USE bool patient_record_describe(Store *store, const PatientRecord *record, Json *object,
                                      GError **error);
