#include "processor/rules/sending/attempt.h"

#define LONGEST_WAIT HOUR

const char *outcome_name(Outcome outcome)
{
    static const char *const NAMES[] = {"accepted", "retry", "failed", "account", "unknown"};
    return NAMES[outcome];
}

SendResult send_result(Outcome outcome, const char *format, ...)
{
    SendResult result = {.outcome = outcome};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.detail, sizeof result.detail, format, arguments);
    va_end(arguments);
    return result;
}

bool outcome_may_have_sent(Outcome outcome)
{
    return outcome == OUTCOME_ACCEPTED || outcome == OUTCOME_UNKNOWN;
}

void attempt_begin(Message *message, const char *provider, Instant now, Instant deadline)
{
    provider = g_intern_string(provider);
    if (message->provider != provider)
        message->tries = 0;
    message->state = STATE_SENDING;
    message->reason = REASON_NONE;
    message->waiting_for = REASON_NONE;
    message->wake_at = deadline;
    message->attempts++;
    message->attempted_at = now;
    message->provider = provider;
}

/* A message that may have gone stays with the provider that would know it for a repeat. */
static void give_up_on_provider(Message *message, Reason reason, RetryPolicy policy, Instant now)
{
    if (policy.next_provider != NULL && !message->maybe_sent && reason != REASON_OPTED_OUT) {
        message->route = g_intern_string(policy.next_provider);
        message_defer(message, REASON_NONE, now);
        return;
    }
    message_end(message, message->maybe_sent ? STATE_UNKNOWN : STATE_FAILED, reason);
    if (reason == REASON_ATTEMPTS_EXHAUSTED)
        message->dead_letter = DEAD_LETTER_TO_PUBLISH;
}

static void retry(Message *message, const SendResult *result, RetryPolicy policy, Instant now)
{
    if (!policy.provider_is_down)
        message->tries++;
    if (message->tries >= policy.attempts) {
        give_up_on_provider(message, REASON_ATTEMPTS_EXHAUSTED, policy, now);
        return;
    }
    Duration wait = policy.first_wait;
    for (int64_t i = 1; i < message->tries && wait < LONGEST_WAIT; i++)
        wait *= 2;
    /* Retry-After holds the provider, so another may take the message sooner. */
    if (policy.next_provider == NULL)
        wait = MAX(wait, result->retry_after);
    message_defer(message, REASON_PROVIDER_UNAVAILABLE, now + wait);
}

void attempt_settle(Message *message, const SendResult *result, RetryPolicy policy, Instant now)
{
    Reason reason = result->reason;
    switch (result->outcome) {
    case OUTCOME_ACCEPTED:
        message_end(message, STATE_SENT, REASON_NONE);
        break;
    case OUTCOME_FAILED:
        give_up_on_provider(message, reason != REASON_NONE ? reason : REASON_REFUSED, policy, now);
        break;
    case OUTCOME_UNKNOWN:
        message->maybe_sent = policy.idempotent;
        if (policy.idempotent)
            retry(message, result, policy, now);
        else
            message_end(message, STATE_UNKNOWN, reason != REASON_NONE ? reason : REASON_NO_ANSWER);
        break;
    default:
        retry(message, result, policy, now);
    }
}
