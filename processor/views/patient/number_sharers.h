/* The patients whose texts go to one number, and for whom no call has found it wrong. */
#pragma once

#include "processor/store/access/hidden.h"
#include "processor/store/appointment/appointments.h"

typedef struct {
    Appointments *visits;
    GPtrArray *patients; /* the latest Appointment of each */
} NumberSharers;

/* It looks at the number's latest APPOINTMENT_BATCH visits. */
NumberSharers *number_sharers_find(Store *store, const char *tenant_id, const Hidden *hidden,
                                   const char *phone, GError **error);
void number_sharers_free(NumberSharers *sharers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NumberSharers, number_sharers_free)

/* Gives rows of appointmentUuid, patientName and patientIdentifier, and the names as one text. */
char *number_sharers_list(const NumberSharers *sharers, RowSink sink);
