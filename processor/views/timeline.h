/*
 * What happened to one appointment, in plain words, for `why` and the dashboard. Rows of section
 * (Events, Messages or Replies), depth, at, localTime and text.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

MUST_USE bool story_tell(Store *store, const Record *record, RowSink sink, GError **error);

/* In the clinic's zone, or "no date". */
TimeText story_local_time(const Record *record, Instant at);
/* Why no reminder would go now, or REASON_NONE. */
Reason story_obstacle(const Record *record);
