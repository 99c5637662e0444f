/*
 * Notices and confirmations. A change is told by comparing the appointment with what the
 * patient was last told, so that many edits give one notice, and an edit that is undone gives none.
 */
#include "processor/rules/plan/plan_private.h"

#include "common/protocol/status_group.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/plan/timing.h"

#define NEWS_LIFETIME (2 * DAY)
#define LATEST_FOLLOW_UP (14 * DAY)

/* The delay lets further edits come in, but never uses up more than half the time that is left. */
static Instant after_delay(const MessageRules *rules, Instant now, Instant expires_at)
{
    return now + CLAMP((expires_at - now) / 2, 0, rules->notice_delay);
}

static bool tell(Plan *plan, const Heard *heard, MessageKind kind, Instant start,
                 Instant expires_at, Reason why_not)
{
    Message *notice = plan_find_or_add(plan->appointment, kind, start, heard->id.text);
    if (!plan_take(plan, notice))
        return false;
    bool is_awaited = kind == KIND_CANCELLED && plan->appointment->cancel_start != NEVER;
    if (notice->ready_at == NEVER || notice->state == STATE_SKIPPED)
        notice->ready_at = is_awaited ? plan->now : after_delay(plan->rules, plan->now, expires_at);
    notice->expires_at = expires_at;
    return plan_decide(plan, notice, why_not, false) != NEVER;
}

static bool is_called_off(const Plan *plan, bool has_moved)
{
    Reason why_not = plan->why_off;
    /* The new time cannot be told, but the patient must not come at the old one. */
    bool is_past =
        plan->due_by <= plan->now && (why_not == REASON_NONE || why_not == REASON_MISSED);
    if (has_moved &&
        (is_past || why_not == REASON_NOT_CONFIRMED || plan_why_not_to_come(plan) == REASON_PAUSED))
        return true;
    return why_not == REASON_CANCELLED || why_not == REASON_UNDATED ||
           (why_not == REASON_NOT_CONFIRMED &&
            status_group_of(plan->appointment->facts.status) == STATUS_WAITLISTED);
}

/* The day that they were told is right, but the visit has since been given a time. */
static bool lacks_time(const Plan *plan, const Heard *heard)
{
    return heard->tells == TELLS_TIME && timing_is_day_alone(heard->wall) &&
           !visit_time_goes_by_day(plan->appointment);
}

static bool plan_change(Plan *plan, const Heard *heard)
{
    bool knows_start = heard->tells == TELLS_TIME
                           ? timing_names_wall(plan->appointment, heard->wall)
                           : told_is_true(plan->appointment, heard);
    if (is_called_off(plan, !knows_start) && heard->tells == TELLS_TIME && heard->until > plan->now)
        tell(plan, heard, KIND_CANCELLED, heard->start, heard->until, plan->why_unreachable);
    bool has_news =
        !knows_start || lacks_time(plan, heard) || told_wrong_manner(plan->appointment, heard);
    if (plan->why_off != REASON_NONE || plan->due_by <= plan->now || !has_news)
        return false;
    return tell(plan, heard, KIND_CHANGED, plan->spoken_start, plan->due_by,
                plan_why_not_to_come(plan));
}

/* That a day is closed needs taking back only if the patient is to come after all. */
static Heard heard_to_correct(const Plan *plan, const Told *told)
{
    bool is_to_come = told->truth == TELLS_TIME && plan->due_by > plan->now;
    Heard heard = is_to_come ? told->last : told->last_of_visit;
    /* A trial's silent arm hears of a change just when the other arms would. */
    const Message *withheld =
        heard.tells == TELLS_NOTHING ? appointment_withheld(plan->appointment, plan->now) : NULL;
    return withheld != NULL ? told_by_message(plan->appointment, withheld) : heard;
}

static bool plan_confirmation(Plan *plan, Message *confirmation, const Told *told)
{
    if (told->last.tells != TELLS_NOTHING || !plan->rules->confirm_bookings ||
        !plan_take(plan, confirmation))
        return false;
    confirmation->start = plan->spoken_start;
    if (plan->start != NEVER)
        confirmation->expires_at = MIN(plan->due_by, confirmation->ready_at + NEWS_LIFETIME);
    return plan_decide(plan, confirmation, plan_why_not_to_come(plan), false) != NEVER;
}

bool plan_notices(Plan *plan)
{
    Told told = told_of(plan->appointment);
    Heard heard = heard_to_correct(plan, &told);
    bool tells = plan->rules->notify_changes || plan->appointment->cancel_start != NEVER;
    bool about_to_tell = heard.tells != TELLS_NOTHING && tells && plan_change(plan, &heard);
    const GPtrArray *messages = plan->appointment->messages;
    for (guint i = 0; i < messages->len; i++) {
        Message *message = messages->pdata[i];
        if (message->kind == KIND_CONFIRMATION && plan_confirmation(plan, message, &told))
            about_to_tell = true;
    }
    return about_to_tell;
}

static void add_news(Appointment *appointment, MessageKind kind, Instant expires_at, Instant now)
{
    Instant start = timing_spoken_start(appointment);
    Message *message = plan_find_or_add(appointment, kind, start, "");
    if (message->ready_at != NEVER)
        return;
    message->ready_at = after_delay(appointment->rules, now, expires_at);
    message->due_at = message->ready_at;
    message->expires_at = expires_at;
}

Before plan_before_event(const Appointment *appointment)
{
    return (Before){
        .was_known = appointment->precedence != 0,
        .was_watched = appointment->facts.watched,
        .start = appointment_start(appointment),
        .was_missed = status_group_of(appointment->facts.status) == STATUS_MISSED,
    };
}

void plan_news(Appointment *appointment, const Event *event, Before before, Instant now)
{
    const MessageRules *rules = appointment->rules;
    Instant start = appointment_start(appointment);
    if (start != NEVER && start <= now)
        plan_follow_ups_note_past(appointment, event, before, now);
    if (event->catch_up || event_type_ends_appointment(event->type) || start == NEVER)
        return;
    /* A plugin that was installed late sends UPDATED for old bookings. The agent's is a collapse.
     */
    bool is_booking = !before.was_known && (event->type == EVENT_CREATED || event->sequence != 0) &&
                      appointment->facts.replaces_uuid == NULL;
    Instant due_by = visit_time_due_by(appointment);
    if (rules->confirm_bookings && is_booking && due_by > now)
        add_news(appointment, KIND_CONFIRMATION, due_by, now);
    if (rules->follow_up_missed && status_group_of(appointment->facts.status) == STATUS_MISSED &&
        !before.was_missed && start <= now && now - start < LATEST_FOLLOW_UP)
        add_news(appointment, KIND_MISSED, now + NEWS_LIFETIME, now);
}
