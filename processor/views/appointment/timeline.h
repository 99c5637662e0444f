/* What happened to one appointment, for `why`, the API and the dashboard. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

typedef struct {
    /* Everything, in English: rows of section (Events, Messages, Calls or Replies), depth, at,
     * localTime and text. */
    RowSink sentences;
    /* What a clinic's staff need of that, in parts that a page puts into words: rows as StoryLine
     * in openapi.json, in no order. It may be left empty. */
    RowSink story;
} TimelineSinks;

MUST_USE bool timeline_list(Store *store, const Appointment *appointment, const Hidden *hidden,
                            TimelineSinks sinks, GError **error);

/* In the clinic's zone, or "no date". */
TimeText timeline_local_time(const Appointment *appointment, Instant at);
