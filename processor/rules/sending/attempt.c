#include "processor/rules/sending/attempt.h"

#include "common/base/text.h"

static const char *const OUTCOMES[] = {"accepted", "retry", "failed", "account", "unknown"};

const char *outcome_name(Outcome outcome)
{
    return OUTCOMES[outcome];
}

Outcome outcome_from_name(const char *name)
{
    int index = text_index(OUTCOMES, G_N_ELEMENTS(OUTCOMES), name);
    return index >= 0 ? (Outcome)index : OUTCOME_UNKNOWN;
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

SendResult send_refusal(int64_t refusal, const char *format, ...)
{
    SendResult result = {.outcome = OUTCOME_FAILED, .refusal = refusal};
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
    if (message->provider != provider) {
        message->tries = 0;
        message->refused_at = NEVER;
    }
    message->state = STATE_SENDING;
    message->reason = REASON_NONE;
    message->waiting_for = REASON_NONE;
    message->parked_on = NULL;
    message->wake_at = deadline;
    message->went_astray = false;
    message->attempts++;
    message->attempted_at = now;
    message->provider = provider;
}

bool attempt_awaits_result(const Message *message, int64_t claim, const SendResult *result)
{
    return message->claim == claim &&
           (message->state == STATE_SENDING || result->reason != REASON_WORKER_DIED);
}

/* A slow worker's answer counts after its attempt was given up, but not after a receipt. */
bool attempt_end(Message *message, const SendResult *result)
{
    if (result->reason != REASON_WORKER_DIED)
        message->claim = 0;
    return message->state == STATE_SENDING ||
           (message->state == STATE_UNKNOWN && message->reason == REASON_WORKER_DIED) ||
           (message->maybe_sent && message_is_waiting(message) &&
            result->outcome == OUTCOME_ACCEPTED);
}
