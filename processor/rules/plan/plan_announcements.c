/* Only a person adds an announcement's messages. Planning keeps each true until it goes. */
#include "processor/rules/plan/plan_private.h"

#include "processor/rules/appointment/audience.h"
#include "processor/rules/appointment/told.h"

static Reason why_not_to_announce(const Plan *plan, const Announcement *announcement)
{
    if (announcement == NULL)
        return REASON_ERASED;
    if (announcement->withdrawn)
        return REASON_WITHDRAWN;
    if (plan->why_off != REASON_NONE)
        return plan->why_off;
    if (!audience_includes(announcement, plan->appointment))
        return REASON_NOT_ADDRESSED;
    if (plan->why_unreachable != REASON_NONE)
        return plan->why_unreachable;
    bool is_open = told_truth(plan->appointment) != TELLS_DAY_IS_CLOSED;
    return announcement->day_was_closed && is_open ? REASON_REOPENED : REASON_NONE;
}

void plan_announcements(Plan *plan)
{
    const GPtrArray *messages = plan->appointment->messages;
    for (guint i = 0; i < messages->len; i++) {
        Message *message = messages->pdata[i];
        if (message->kind != KIND_ANNOUNCEMENT || !plan_take(plan, message))
            continue;
        const Announcement *announcement = appointment_announcement(plan->appointment, message);
        message->by_hand = true;
        plan_decide(plan, message, why_not_to_announce(plan, announcement), false);
    }
}

/* Known by its day and text alone, so a wider audience or another language repeats nothing. */
Message *plan_announce(Appointment *appointment, Announcement *announcement, Instant now)
{
    if (!audience_includes(announcement, appointment))
        return NULL;
    Zone *zone = appointment->tenant->zone;
    Message *message =
        plan_find_or_add(appointment, KIND_ANNOUNCEMENT, announcement->day, announcement->text);
    /* Words that have gone are now known to have said that the day is closed. */
    if (message_is_open(message) || announcement->says_closed)
        message->announcement_id = announcement->id;
    if (message_is_open(message)) {
        message->start = zone_from_wall(zone, announcement->day);
        message->expires_at = zone_from_wall(zone, announcement->day + DAY);
    }
    bool is_new = message->ready_at == NEVER;
    if (is_new)
        message->ready_at = now;
    g_ptr_array_insert(appointment->announcements, 0, announcement_ref(announcement));
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
    /* It may have been sent in the time that a restore has lost. */
    if (is_new && message_is_waiting(message) && announcement->restored_at != NEVER)
        message_end_restored(message, announcement->restored_at);
    return message;
}
