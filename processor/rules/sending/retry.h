/* After an attempt: done, again, the next provider, or given up. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/sending/attempt.h"

typedef struct {
    int64_t attempts; /* for each provider */
    Duration first_wait;
    bool idempotent;
    bool provider_is_down; /* so the failure says nothing about this message */
    const char *next_provider;
} RetryPolicy;

/* Fills in what follows from the providers. `provider` is the attempt's, or NULL if it is gone. */
void retry_consider_providers(RetryPolicy *policy, const Appointment *appointment,
                              const Message *message, const StoredProvider *provider);
void retry_decide(Message *message, const SendResult *result, RetryPolicy policy, Instant now);
/* Its refusal has turned out to be one of a run, so it waits again, if it still holds. */
void retry_revive(Appointment *appointment, Message *message, Instant now);
/* A receipt has proved that it never arrived, so the next provider gets it, if it still holds. */
void retry_pass_on(Appointment *appointment, Message *message, const StoredProvider *provider,
                   Instant now);
