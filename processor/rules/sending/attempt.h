/* One call to a provider, and what its outcome does to the message. */
#pragma once

#include "processor/rules/message/message.h"

typedef enum {
    OUTCOME_ACCEPTED,
    OUTCOME_RETRY,   /* surely not sent */
    OUTCOME_FAILED,  /* not sent, and this provider never will */
    OUTCOME_ACCOUNT, /* not sent, because of our account or set-up */
    OUTCOME_UNKNOWN, /* may have been sent */
} Outcome;

typedef struct {
    Outcome outcome;
    Reason reason; /* for failed and unknown, if there is a better one than the usual */
    Duration retry_after;
    char detail[200]; /* our own words and the provider's codes; never its text, which may quote */
    char reference[80];
    int64_t cost; /* in millionths of the currency */
    char currency[4];
} SendResult;

typedef struct {
    int64_t attempts; /* for each provider */
    Duration first_wait;
    bool idempotent;
    bool provider_is_down; /* so the failure says nothing about this message */
    const char *next_provider;
} RetryPolicy;

const char *outcome_name(Outcome outcome);
SendResult send_result(Outcome outcome, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool outcome_may_have_sent(Outcome outcome);

void attempt_begin(Message *message, const char *provider, Instant now, Instant deadline);
void attempt_settle(Message *message, const SendResult *result, RetryPolicy policy, Instant now);
