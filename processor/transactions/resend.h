/* An operator has failed or unknown messages sent again. */
#pragma once

#include "processor/queues/job.h"
#include "processor/store/store.h"

/* *resent is how many still hold. */
MUST_USE bool resend_messages(Store *store, const SendJob *jobs, guint count, int64_t *resent,
                              GError **error);
