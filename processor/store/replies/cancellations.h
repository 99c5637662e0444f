/* Patients' requests to cancel. Each is followed in the row of the reply that made it. */
#pragma once

#include "processor/queues/job.h"
#include "processor/rules/replies/cancellation.h"
#include "processor/store/store.h"

/* The CancelJobs of those that are to be looked at now. */
GArray *cancellations_due(Store *store, int64_t limit, GError **error);
/* All zeroes if the tenant has no such reply. */
MUST_USE bool cancellations_lock(Store *store, const CancelJob *job, Cancellation *cancellation,
                                 GError **error);
/* Apart from its outcome. */
MUST_USE bool cancellations_save(Store *store, const CancelJob *job,
                                 const Cancellation *cancellation, GError **error);
MUST_USE bool cancellations_set_outcome(Store *store, const CancelJob *job, ReplyOutcome outcome,
                                        const char *detail, GError **error);
/* What to ask of the site. Its uuid is empty if the request is out of date. */
MUST_USE bool cancellations_read_request(Store *store, const CancelJob *job, CancelRequest *request,
                                         GError **error);
/* Has the requests about these changed Appointments looked at again now. */
MUST_USE bool cancellations_wake(Store *store, const GPtrArray *appointments, GError **error);
MUST_USE bool cancellations_are_under_way(Store *store, const Id *appointment_id, bool *under_way,
                                          GError **error);
MUST_USE bool cancellations_stop_following(Store *store, const Id *appointment_id, GError **error);
