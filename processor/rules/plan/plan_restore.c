#include "processor/rules/plan/plan_restore.h"

#include "processor/rules/plan/plan.h"

/*
 * A booking made after the restore is new to everyone. So is one from an agent, which drops what
 * the broker has confirmed. A plugin may publish an old one again. Anything else may have been
 * acted on.
 */
RestoreDoubt plan_restore_doubt(const Appointment *appointment, const Event *event,
                                Instant restored_at)
{
    bool is_from_before = zone_resolve(appointment->tenant->zone, event->timestamp) <= restored_at;
    bool is_new_booking = event->type == EVENT_CREATED && !event->catch_up &&
                          (event->sequence != 0 || !is_from_before);
    if (restored_at == NEVER || appointment->heard_at > restored_at || is_new_booking)
        return DOUBT_NOTHING;
    /* An agent's event has the whole state, so it may bring a change that was told long ago. */
    bool may_be_old_news = event->catch_up || event->sequence != 0 || is_from_before;
    return may_be_old_news ? DOUBT_NOTICES_TOO : DOUBT_WHAT_WAS_DUE;
}

int plan_after_restore(Appointment *appointment, Instant restored_at, RestoreDoubt doubt)
{
    int count = 0;
    for (guint i = 0; doubt != DOUBT_NOTHING && i < appointment->messages->len; i++) {
        Message *message = appointment->messages->pdata[i];
        bool could_have_gone = MIN(message->ready_at, message->due_at) <= restored_at ||
                               (doubt == DOUBT_NOTICES_TOO && message->kind != KIND_REMINDER);
        if (!message_is_waiting(message) || !could_have_gone)
            continue;
        message_end_restored(message, restored_at);
        count++;
    }
    return count;
}

int plan_closure_after_restore(Appointment *appointment, Announcement *announcement, Instant now)
{
    guint known = appointment->messages->len;
    Message *message = plan_announce(appointment, announcement, now);
    if (message == NULL)
        return 0;
    int count = appointment->messages->len > known && message->reason == REASON_RESTORED;
    /* It may have gone before whatever now stops it. */
    if (message->reason == REASON_REOPENED || message->reason == REASON_WITHDRAWN) {
        message_end_restored(message, announcement->restored_at);
        count++;
    }
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
    return count + plan_after_restore(appointment, announcement->restored_at, DOUBT_NOTICES_TOO);
}
