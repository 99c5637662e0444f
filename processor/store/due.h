/* The scheduler's SQL. Each query goes by an index, so its cost follows what is due. */
#pragma once

#include "processor/store/store.h"

/* Each of these takes a GArray of Jobs, and fills it with what must now be published. */

/* Marks due messages as queued, sharing each provider's room fairly among its tenants. */
StoreWork due_take;
/* Those that were queued long ago. Ask only when the queue is empty, so that they must be lost. */
StoreWork due_take_lost;
StoreWork due_read_dead_letters;

/* Takes the Jobs that due_read_dead_letters() gave, once the broker has confirmed them. */
StoreWork due_note_dead_letters_published;

/* Appends a SendJob for each row of an id, an appointment's id and a tenant's. */
MUST_USE bool due_read_jobs(Store *store, const char *query, const Value *values, GArray *jobs,
                            GError **error);
