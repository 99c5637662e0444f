/*
 * A message may wait for hours at a phone that has no signal. It is recalled if planning would now
 * drop it as untrue or unwanted, had it not been handed over yet.
 */
#include "processor/rules/plan/plan_private.h"

static void reopen(Message *message, Instant now)
{
    message_defer(message, REASON_NONE, now);
    message->maybe_sent = false;
    message->is_recallable = false;
}

void plan_as_unsent(Appointment *appointment, Message *message, Instant now)
{
    reopen(message, now);
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
}

/* One that is dropped only for its timing, or as a repeat, is still true and does no harm. */
static bool is_out_of_date(const Message *replanned)
{
    switch (replanned->reason) {
    case REASON_NONE:
    case REASON_QUIET_HOURS:
    case REASON_EXPIRED:
    case REASON_RULES_CHANGED:
    case REASON_SILENT_ARM:
        return false;
    case REASON_SUPERSEDED:
        return message_tells(replanned) == TELLS_IT_IS_OFF;
    default:
        return true;
    }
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
    plan_unsent(&copy, (Occasion){.now = now, .after_change = true});
    return is_out_of_date(messages->pdata[index]);
}

void plan_recalls(Appointment *appointment, Instant now)
{
    for (guint i = 0; i < appointment->messages->len; i++) {
        Message *message = appointment->messages->pdata[i];
        bool may_wait_there = message->is_recallable && now < message->expires_at &&
                              (message->state == STATE_SENT || message->state == STATE_UNKNOWN);
        if (may_wait_there && !message_is_being_recalled(message) &&
            would_be_dropped(appointment, i, now))
            message->wake_at = now;
    }
}
