/* Makes notes of the calls that release 0.2.0 sealed with each visit, and of its marks. */
#pragma once

#include "processor/store/progress.h"
#include "processor/store/store.h"

/* A ConversionStep. */
MUST_USE bool note_conversion_step(Store *store, Id *after, Progress *progress, GError **error);
