/*
 * What happened to one appointment, in plain words, for `why` and the dashboard. Rows of section
 * (Events, Messages, Calls or Replies), depth, at, localTime and text.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

MUST_USE bool timeline_list(Store *store, const Appointment *appointment, const Hidden *hidden,
                            RowSink sink, GError **error);

/* In the clinic's zone, or "no date". */
TimeText timeline_local_time(const Appointment *appointment, Instant at);
