/* A patient is erased for good. Only keyed hashes of who they were are left, to keep it so. */
#pragma once

#include "processor/queues/journal_entry.h"
#include "processor/store/store.h"

typedef struct {
    const char *tenant_id;
    const char *identifier; /* or the patient's uuid; or NULL to go by the phone */
    const char *phone;      /* E.164 */
    int64_t appointments;
    int64_t rejected;
} Forgetting;

/* Erases those of the changed Appointments whose patient has been forgotten. */
MUST_USE bool forget_again(Store *store, const GPtrArray *appointments, GError **error);
/* The ids of those that match, and of the same patient's others, which may lack the identifier or
 * have another phone. */
GPtrArray *forget_find_appointments(Store *store, const Forgetting *forgetting, GError **error);
/* A phone that several patients share is refused. */
MUST_USE bool forget_patient(Store *store, Forgetting *forgetting, GError **error);

/* The same again, in a database from before it was done. */
MUST_USE bool forget_as_journalled(Store *store, const JournalEntry *entry, GError **error);
