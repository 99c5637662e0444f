/*
 * The outbox of clinical work. A task's row is committed with its cause, and stays until the work
 * is done. It is published again at growing intervals, which covers both a lost message and a
 * retry.
 */
#pragma once

#include "processor/store/store.h"

/* Adds it, or moves its time. */
MUST_USE bool clinical_tasks_schedule(Store *store, const ClinicalTask *task, Instant publish_at,
                                      GError **error);
MUST_USE bool clinical_tasks_finish(Store *store, const ClinicalTask *task, GError **error);
/* Fills a GArray with the ClinicalTasks to publish now. */
MUST_USE bool clinical_tasks_take_due(Store *store, GArray *tasks, GError **error);
