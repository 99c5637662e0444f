/* One request to a provider, and its outcome. */
#pragma once

#include "processor/rules/message/message.h"

#define REFERENCE_LIMIT 79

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
    /* For failed: a code that like refusals share. 0 if only this message can be at fault. */
    int64_t refusal;
    Duration retry_after;
    char detail[200]; /* our own words and the provider's codes; never its text, which may quote */
    char reference[REFERENCE_LIMIT + 1];
    char alias[24]; /* the number by which the channel knows the recipient, if it is another */
    int64_t cost;   /* in millionths of the currency */
    char currency[4];
} SendResult;

const char *outcome_name(Outcome outcome);
Outcome outcome_from_name(const char *name);
SendResult send_result(Outcome outcome, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A failure that may be the recipient's fault or the provider's: only other attempts can tell. */
SendResult send_refusal(int64_t refusal, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool outcome_may_have_sent(Outcome outcome);

void attempt_begin(Message *message, const char *provider, Instant now, Instant deadline);
/* Whether the message is still at the attempt that had this claim and this result. */
bool attempt_awaits_result(const Message *message, int64_t claim, const SendResult *result);
/* Takes the result. True if it is still the result's to decide the message's state. */
bool attempt_end(Message *message, const SendResult *result);
