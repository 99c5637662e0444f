/* How an attempt ended. It crosses the broker only when the database cannot take it. */
#pragma once

#include "processor/queues/job.h"
#include "processor/rules/sending/attempt.h"

#define ENDING_VERSION 1

typedef struct {
    SendJob job;
    int64_t claim;
    int64_t segments;
    bool was_started; /* false if the worker withdrew it, or it is only known to be overdue */
    SendResult result;
} Ending;

GBytes *ending_format(const Ending *ending);
MUST_USE bool ending_parse(GBytes *plain, Ending *ending, GError **error);
