/*
 * Patients' requests to cancel, followed until OpenMRS has cancelled or a person must. The reply's
 * row is the record, so a request that a broker lost, or a site could not try, is issued again.
 */
#pragma once

#include "common/protocol/site_command.h"
#include "processor/queues/job.h"
#include "processor/store/store.h"

/* Takes a GArray of Jobs, and fills it with those to publish. A job's message is the reply. */
StoreWork cancellations_follow;

typedef struct {
    SendJob job;
    GBytes *command; /* NULL if it no longer holds */
} CancelOrder;

/* Takes a CancelOrder. */
StoreWork cancellations_read_order;

MUST_USE bool cancellations_hear_declining(Store *store, const char *tenant_id,
                                           const Declining *declining, GError **error);

/* Has the requests about these changed Appointments looked at again now. */
MUST_USE bool cancellations_wake(Store *store, const GPtrArray *appointments, GError **error);
