/*
 * Patients' requests to cancel, followed until OpenMRS has cancelled or a person must. The reply's
 * row is the record, so a request that a broker lost, or a site could not try, is issued again.
 */
#pragma once

#include "common/protocol/site_command.h"
#include "processor/queues/job.h"
#include "processor/store/store.h"

/* Fills a GArray with the CancelJobs to publish. */
MUST_USE bool follow_cancellations(Store *store, GArray *jobs, GError **error);
/* The command for the job's site, or NULL if the request is out of date. */
MUST_USE bool follow_cancellations_command(Store *store, const CancelJob *job, GBytes **command,
                                           GError **error);
/* The site has said why it did not cancel. */
MUST_USE bool follow_cancellations_declined(Store *store, const char *tenant_id,
                                            const Declining *declining, GError **error);
