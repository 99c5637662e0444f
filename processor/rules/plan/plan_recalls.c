/*
 * A message may wait for hours at a phone that has no signal. It is recalled if planning would now
 * drop it as untrue or unwanted, had it not been handed over yet. If no receipt comes for a long
 * time, the gateway is asked what became of it.
 */
#include "processor/rules/plan/plan_private.h"

#define RECEIPT_PATIENCE (30 * MINUTE)

static void reopen(Message *message, Instant now)
{
    message_defer(message, REASON_NONE, now);
    message->maybe_sent = false;
    message->is_recallable = false;
    message->is_recalled = false;
}

void plan_reopen(Appointment *appointment, Message *message, Instant now)
{
    reopen(message, now);
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
}

/* A message dropped only for its timing, or as a repeat, is still true and does no harm. */
static bool is_out_of_date(const Message *replanned)
{
    if (replanned->reason == REASON_SUPERSEDED)
        return message_tells(replanned) == TELLS_IT_IS_OFF;
    return replanned->reason != REASON_NONE && !reason_is(replanned->reason, CLASS_STILL_TRUE);
}

static void *copy_message(const void *message, void *unused G_GNUC_UNUSED)
{
    return g_memdup2(message, sizeof(Message));
}

/* Planning changes only an appointment's messages and plain members, so the copy shares the rest.
 */
static bool would_be_dropped(const Appointment *appointment, guint index, Instant now)
{
    g_autoptr(GPtrArray) messages = g_ptr_array_copy(appointment->messages, copy_message, NULL);
    Appointment copy = *appointment;
    copy.messages = messages;
    reopen(messages->pdata[index], now);
    plan_open_messages(&copy, (Occasion){.now = now, .after_change = true});
    const Message *as_sent = appointment->messages->pdata[index];
    const Message *replanned = messages->pdata[index];
    /* Planning makes a message follow such changes, but the text at the gateway cannot. */
    return replanned->start != as_sent->start || replanned->says_remote != as_sent->says_remote ||
           is_out_of_date(replanned);
}

void plan_recalls(Appointment *appointment, Instant now)
{
    for (guint i = 0; i < appointment->messages->len; i++) {
        Message *message = appointment->messages->pdata[i];
        if (!message->is_recallable || now >= message->expires_at ||
            (message->state != STATE_SENT && message->state != STATE_UNKNOWN))
            continue;
        if (!message->is_recalled && would_be_dropped(appointment, i, now)) {
            message->is_recalled = true;
            message->wake_at = now;
        } else if (message->wake_at == NEVER && message->state == STATE_SENT) {
            message->wake_at = message->attempted_at + RECEIPT_PATIENCE;
        }
    }
}
