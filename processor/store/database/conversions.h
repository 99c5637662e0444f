/*
 * The part of a migration that needs the keys, and so cannot be SQL. The migration names it in the
 * table `conversion`, and only `init` can use the database until it is done.
 */
#pragma once

#include "processor/store/progress.h"
#include "processor/store/store.h"

/* Does a batch of the rows beyond *after, and moves that on. It must be safe to repeat. */
typedef bool ConversionStep(Store *store, Id *after, Progress *progress, GError **error);

/* Does each that is left, in transactions of its own. */
MUST_USE bool conversions_run(Store *store, GError **error);
