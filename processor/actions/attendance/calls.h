/* A person has rung a patient about a visit. */
#pragma once

#include "processor/rules/attendance/phone_call.h"
#include "processor/store/access/hidden.h"
#include "processor/store/appointment/patient_visits.h"

/* As it was typed. The last two may be NULL. */
typedef struct {
    const char *appointment_uuid;
    const char *outcome;
    const char *on;
    const char *note;
} CallReport;

/* Sets *hidden_until as follow_up_hidden_until() gives it. */
MUST_USE bool record_call(Store *store, const char *tenant_id, const Hidden *hidden,
                          const CallReport *report, Instant *hidden_until, GError **error);
/* Takes back the visit's last call, if this actor recorded it. */
MUST_USE bool record_call_undo(Store *store, NamedVisit named, GError **error);
