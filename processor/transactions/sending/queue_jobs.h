/*
 * Messages fall due. Each of these fills a GArray with the SendJobs to publish. A crash between the
 * commit and the publish leaves their messages queued, for queue_jobs_lost().
 */
#pragma once

#include "processor/store/store.h"

typedef bool JobSource(Store *store, GArray *jobs, GError **error);

/* Marks as queued what is due and not held, sharing each provider's room among its tenants. */
MUST_USE bool queue_jobs_due(Store *store, GArray *jobs, GError **error);
/* Those that a person has asked for, which no hold stops. */
MUST_USE bool queue_jobs_by_hand(Store *store, GArray *jobs, GError **error);
/* Those that were queued long ago. Ask only when the queue is empty, so that they must be lost. */
MUST_USE bool queue_jobs_lost(Store *store, GArray *jobs, GError **error);
/* Those whose attempts ran out, for the dead-letter queue. */
MUST_USE bool queue_jobs_dead(Store *store, GArray *jobs, GError **error);
