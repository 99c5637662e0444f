/* What goes in answer to a patient's reply: help, or a text that staff have typed. */
#include "processor/rules/plan/plan_private.h"

#define ANSWER_LIFETIME (6 * HOUR)

/*
 * Staff were told that it would not go, and may have rung since. But one that ran out of time, and
 * has time left, was dropped by a clock that ran ahead.
 */
static bool was_refused(const Message *message)
{
    return message->state == STATE_SKIPPED && message->reason != REASON_EXPIRED &&
           message->reason != REASON_PROVIDER_UNAVAILABLE;
}

static void plan_staff_answer(const Plan *plan, Message *message)
{
    if (was_refused(message))
        return;
    bool is_erased = appointment_answer(plan->appointment, message) == NULL;
    message->by_hand = true;
    plan_decide(plan, message, is_erased ? REASON_ERASED : plan->why_unreachable, false);
}

void plan_answers(Plan *plan)
{
    const GPtrArray *messages = plan->appointment->messages;
    for (guint i = 0; i < messages->len; i++) {
        Message *message = messages->pdata[i];
        if (!kind_traits(message->kind)->is_answer || !plan_take(plan, message))
            continue;
        if (message->kind == KIND_STAFF)
            plan_staff_answer(plan, message);
        else
            plan_decide(plan, message, plan->why_unreachable, false);
    }
}

static void send_soon(Appointment *appointment, Message *message, const char *provider, Instant now)
{
    message->ready_at = now;
    message->expires_at = now + ANSWER_LIFETIME;
    message->route = g_intern_string(provider);
    plan_messages(appointment, (Occasion){.now = now});
}

bool plan_help(Appointment *appointment, const Id *reply_id, const char *provider, Instant now)
{
    Message *help =
        plan_find_or_add(appointment, KIND_REPLY, appointment_start(appointment), reply_id->text);
    send_soon(appointment, help, provider, now);
    return message_is_waiting(help);
}

bool plan_answer(Appointment *appointment, const Id *reply_id, const char *provider,
                 const StaffAnswer *answer, Instant now, GError **error)
{
    if (appointment->answers->len >= ANSWERS_KEPT)
        return fail(error, ERROR_INVALID, "this patient has had %d answers; ring them instead",
                    ANSWERS_KEPT);
    g_autofree char *distinction = g_strjoin(" ", reply_id->text, answer->text, NULL);
    Message *message = plan_find_or_add(appointment, KIND_STAFF, NEVER, distinction);
    if (message->ready_at != NEVER)
        return message_is_waiting(message) || message_was_told(message) ||
               fail(error, ERROR_INVALID, "that text was tried, and did not go; ring the patient");

    StaffAnswer *kept = g_new(StaffAnswer, 1);
    *kept = (StaffAnswer){message->id, g_strdup(answer->text), g_strdup(answer->by)};
    g_ptr_array_add(appointment->answers, kept);
    appointment->changed = true;
    send_soon(appointment, message, provider, now);
    return message_is_waiting(message) ||
           fail(error, ERROR_INVALID, "no text can go to this patient, because %s",
                reason_in_words(message->reason));
}
