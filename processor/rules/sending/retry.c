#include "processor/rules/sending/retry.h"

#include "processor/rules/plan/plan.h"

#define LONGEST_WAIT HOUR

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
        wait = MIN(2 * wait, LONGEST_WAIT);
    /* Retry-After holds the provider, so another may take the message sooner. */
    if (policy.next_provider == NULL)
        wait = MAX(wait, result->retry_after);
    message_defer(message, REASON_PROVIDER_UNAVAILABLE, now + wait);
}

static void take_refusal(Message *message, const SendResult *result, RetryPolicy policy,
                         Instant now)
{
    Reason reason = result->reason != REASON_NONE ? result->reason : REASON_REFUSED;
    message->refused_at = result->refusal != 0 ? now : NEVER;
    if (policy.provider_is_down)
        message_defer(message, REASON_PROVIDER_UNAVAILABLE, now + policy.first_wait);
    else
        give_up_on_provider(message, reason, policy, now);
}

void retry_consider_providers(RetryPolicy *policy, const Appointment *appointment,
                              const Message *message, const StoredProvider *provider)
{
    g_autoptr(GPtrArray) route =
        message_rules_route(appointment->rules, &appointment->contact, message->provider);
    guint next = route->len > 0 && route->pdata[0] == provider ? 1 : 0;
    policy->idempotent = provider != NULL && provider->idempotent;
    policy->next_provider = next < route->len ? ((StoredProvider *)route->pdata[next])->name : NULL;
}

void retry_decide(Message *message, const SendResult *result, RetryPolicy policy, Instant now)
{
    Reason reason = result->reason;
    switch (result->outcome) {
    case OUTCOME_ACCEPTED:
        message_end(message, STATE_SENT, REASON_NONE);
        break;
    case OUTCOME_FAILED:
        take_refusal(message, result, policy, now);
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

void retry_revive(Appointment *appointment, Message *message, Instant now)
{
    Instant refused_at = message->refused_at;
    if (message->state != STATE_FAILED || message->reason != REASON_REFUSED || refused_at == NEVER)
        return;
    if (!plan_resend(appointment, message, now)) {
        message->refused_at = NEVER;
        return;
    }
    /* No person asked for it, so holds apply. */
    message->by_hand = false;
    message->refused_at = refused_at;
    message_defer(message, REASON_PROVIDER_UNAVAILABLE, now + SECOND);
    plan_messages(appointment, (Occasion){.now = now});
}

void retry_pass_on(Appointment *appointment, Message *message, const StoredProvider *provider,
                   Instant now)
{
    RetryPolicy policy = {0};
    bool by_hand = message->by_hand;
    retry_consider_providers(&policy, appointment, message, provider);
    if (policy.next_provider == NULL || !plan_resend(appointment, message, now))
        return;
    message->by_hand = by_hand;
    message->route = g_intern_string(policy.next_provider);
    plan_messages(appointment, (Occasion){.now = now});
}
