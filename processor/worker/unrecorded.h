/*
 * The endings that a worker has yet to record. While the database is away they are copied to the
 * broker, so that they outlast the worker. Recording one twice does no harm.
 */
#pragma once

#include "processor/queues/ending.h"
#include "processor/store/store.h"

typedef struct {
    Store *store;
    GArray *endings;
    guint copied; /* so many of the first are on the broker too */
    Instant copy_at;
    GArray *tags; /* of the copies taken from the broker, to acknowledge once they are recorded */
} Unrecorded;

void unrecorded_init(Unrecorded *unrecorded, Store *store);
void unrecorded_clear(Unrecorded *unrecorded);

void unrecorded_add(Unrecorded *unrecorded, const Ending *ending);
/* Adds a copy that this worker or another has left. */
MUST_USE bool unrecorded_take_copy(Unrecorded *unrecorded, const Delivery *copy, GError **error);

/* False if the database did not take them all. The rest are then copied, if the broker is there. */
bool unrecorded_record(Unrecorded *unrecorded);
/* Those that would be lost with this process. */
guint unrecorded_count_uncopied(const Unrecorded *unrecorded);
