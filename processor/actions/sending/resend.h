/* An operator has failed or unknown messages sent again. */
#pragma once

#include "processor/queues/job.h"
#include "processor/store/store.h"

/* What the operator agreed to. It is checked under each message's lock, since another operator's
 * resend may have made a failed message unknown meanwhile. */
typedef enum {
    RESEND_FAILED,
    RESEND_UNKNOWN_TOO,
    RESEND_DEAD_LETTERS,
} ResendScope;

/* *resent is how many are still in the scope, and still hold. */
MUST_USE bool resend_messages(Store *store, const SendJob *jobs, guint count, ResendScope scope,
                              int64_t *resent, GError **error);
