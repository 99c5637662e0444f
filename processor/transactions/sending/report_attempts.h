/* Attempts that no queued message made, such as pages and tests, also show how a provider is. */
#pragma once

#include "processor/rules/sending/attempt.h"
#include "processor/store/store.h"

typedef struct {
    const char *provider;
    const char *to;
    Instant began;
    const SendResult *result;
} DirectAttempt;

MUST_USE bool report_attempts(Store *store, const DirectAttempt *attempts, guint count,
                              GError **error);
