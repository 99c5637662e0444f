/* Erasing one patient for good. Only keyed hashes of their uuid and identifier are left, to keep it
 * so. */
#pragma once

#include "processor/store/store.h"

/* Erases those of the changed appointments whose patient has been forgotten. */
MUST_USE bool forgetting_apply(Store *store, const GPtrArray *appointments, GError **error);

typedef struct {
    const char *tenant_id;
    const char *identifier; /* or the patient's uuid; or NULL to go by the phone */
    const char *phone;      /* E.164 */
    int64_t appointments;
    int64_t rejected;
} Forgetting;

/* Takes a Forgetting. A phone that several patients share is refused. */
StoreWork forget_patient;
