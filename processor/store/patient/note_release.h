/* Letting go of the notes that were kept for as long as a patient might stay missing. */
#pragma once

#include "processor/store/store.h"

/*
 * Call it after visits of these people have lost their details. Each note's retention period begins
 * now, unless it stops texts, or a visit that it may speak for still has its details.
 */
MUST_USE bool note_release(Store *store, const GPtrArray *person_keys, Instant now, GError **error);
