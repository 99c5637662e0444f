/*
 * The outbox of clinical work. A task's row is committed with its cause, and stays until the work
 * is done. It is published again at growing intervals, which covers both a lost message and a
 * retry.
 */
#pragma once

#include "processor/store/store.h"

/* Adds it, or moves its time. */
MUST_USE bool tasks_schedule(Store *store, const Task *task, Instant publish_at, GError **error);
MUST_USE bool tasks_finish(Store *store, const Task *task, GError **error);
/* Takes a GArray of Tasks, and fills it with those to publish now. */
StoreWork tasks_take_due;
