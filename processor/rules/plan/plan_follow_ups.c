/* The texts to a patient who did not come: a ladder's steps, and the one for a Missed status. */
#include "processor/rules/plan/plan_private.h"

#include "processor/rules/appointment/booking.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/follow_up.h"

#define LAST_STEP_LIFETIME (14 * DAY)
/* A visit may have been typed in while the step waited, for the morning or for a provider. */
#define OLDEST_READ HOUR

static bool is_step(const Message *message)
{
    return message->kind == KIND_MISSED && message->offset != 0;
}

static bool is_about_this_day(const Plan *plan, const Message *message)
{
    return message->kind == KIND_MISSED &&
           calendar_wall_midnight(plan->tenant->zone, message->start) ==
               attendance_day(plan->appointment);
}

/* The patient has had as many, or one since it was due, for this visit or another. */
static bool is_repeat(const Plan *plan, const Message *message, int step)
{
    Instant due_day =
        zone_from_wall(plan->tenant->zone, booking_last_day(plan->appointment) + message->offset);
    if (plan->appointment->evidence.followed_up_at >= due_day)
        return true;
    const GPtrArray *messages = plan->appointment->messages;
    int had = 0;
    for (guint i = 0; i < messages->len; i++) {
        const Message *other = messages->pdata[i];
        if (other == message || !is_about_this_day(plan, other) ||
            !appointment_addresses(plan->appointment, other))
            continue;
        if (message_was_told(other) && other->attempted_at >= message->ready_at)
            return true;
        had += message_was_told(other) || (message_is_waiting(other) && !is_step(other));
    }
    return had > step;
}

static Reason why_not_to_seek(const Plan *plan)
{
    Reason ended = follow_up_why_ended(plan->appointment);
    if (ended != REASON_NONE)
        return ended;
    if (plan->why_unreachable != REASON_NONE)
        return plan->why_unreachable;
    return plan->rules->is_silent_arm ? REASON_SILENT_ARM : REASON_NONE;
}

static bool is_still_running(const Plan *plan)
{
    return booking_last_day(plan->appointment) > attendance_day(plan->appointment) &&
           plan->now < attendance_last_day_end(plan->appointment);
}

static void plan_for_missed_status(Plan *plan, Message *message)
{
    if (!plan->rules->follow_up_missed || plan->why_off != REASON_MISSED ||
        message->start != plan->spoken_start || !plan_take(plan, message))
        return;
    Reason why_not = why_not_to_seek(plan);
    if (why_not == REASON_NONE && is_still_running(plan))
        why_not = REASON_STILL_RUNNING;
    if (why_not == REASON_NONE && is_repeat(plan, message, 0))
        why_not = REASON_SUPERSEDED;
    plan_decide(plan, message, why_not, false);
}

static Reason why_no_step(const Plan *plan, const Message *message, int step)
{
    const Appointment *appointment = plan->appointment;
    Attendance attendance = appointment->verdict.attendance;
    if (attendance == ATTENDANCE_NONE || attendance == ATTENDANCE_CANCELLED)
        return plan->why_off != REASON_NONE ? plan->why_off : REASON_PAUSED;
    Reason why_not = why_not_to_seek(plan);
    if (why_not != REASON_NONE)
        return why_not;
    if (attendance != ATTENDANCE_MISSED)
        return REASON_NO_EVIDENCE;
    if (appointment->evidence.has_other_ladder)
        return REASON_ONE_LADDER;
    if (message->ready_at < follow_up_promise_ends(appointment))
        return REASON_SETTLED_BY_CALL;
    if (message->ready_at >= attendance_watch_end(appointment))
        return REASON_NOT_WATCHED;
    bool next_is_due =
        step + 1 < plan->rules->follow_up.count &&
        follow_up_step_at(appointment, step + 1) <= MAX(plan->now, message->ready_at);
    return next_is_due || is_repeat(plan, message, step) ? REASON_SUPERSEDED : REASON_NONE;
}

static void wait_for_site(const Plan *plan, Message *message)
{
    Appointment *appointment = plan->appointment;
    Instant needed = MAX(message->ready_at, plan->now - OLDEST_READ);
    if (!message_is_waiting(message) || message->wake_at > plan->now ||
        !appointment->facts.watched || appointment->evidence.read_at >= needed)
        return;
    message_hold(message, REASON_SITE_NOT_READ, message->expires_at);
    appointment->verdict.awaits_read = needed;
}

static void plan_step(Plan *plan, int step)
{
    Appointment *appointment = plan->appointment;
    const Steps *steps = &plan->rules->follow_up;
    Message *message = plan_find_or_add(appointment, KIND_MISSED, plan->spoken_start,
                                        duration_format(steps->after_start[step]).text);
    bool is_new = message->ready_at == NEVER;
    Instant ready_at = follow_up_step_at(appointment, step);
    Instant next_at = step + 1 < steps->count ? follow_up_step_at(appointment, step + 1)
                                              : ready_at + LAST_STEP_LIFETIME;
    if (message_is_open(message)) {
        message->offset = steps->after_start[step];
        message->ready_at = ready_at;
        message->expires_at = MIN(next_at, attendance_watch_end(appointment));
    }
    if (!plan_take(plan, message))
        return;
    plan_decide(plan, message, why_no_step(plan, message, step), false);
    /* It may have been planned, and sent, in the time that a restore has lost. */
    Instant restored_at = appointment->evidence.restored_at;
    if (is_new && message_is_waiting(message) && ready_at <= restored_at)
        message_end_restored(message, restored_at);
    wait_for_site(plan, message);
}

static void note_whether_followed(const Plan *plan)
{
    Appointment *appointment = plan->appointment;
    Instant start = appointment_start(appointment);
    bool is_on = plan->rules->follow_up.count > 0;
    if (is_on && start <= plan->now)
        return;
    Instant followed_start = is_on ? start : NEVER;
    appointment->changed |= followed_start != appointment->followed_start;
    appointment->followed_start = followed_start;
}

void plan_follow_ups(Plan *plan)
{
    Appointment *appointment = plan->appointment;
    bool has_steps = false;
    note_whether_followed(plan);
    follow_up_note_end(appointment, plan->now);
    for (guint i = 0; i < appointment->messages->len; i++) {
        Message *message = appointment->messages->pdata[i];
        has_steps |= is_step(message) && is_about_this_day(plan, message);
        if (message->kind == KIND_MISSED && !is_step(message))
            plan_for_missed_status(plan, message);
    }
    /* Most patients come, so a ladder is stored only once it is needed. */
    if (!follow_up_has_ladder(appointment) || appointment->retention_stage == RETAIN_VERSION ||
        !(has_steps || appointment->verdict.attendance == ATTENDANCE_MISSED))
        return;
    for (int step = 0; step < plan->rules->follow_up.count; step++)
        plan_step(plan, step);
}

void plan_follow_ups_note_past(Appointment *appointment, const Event *event, Before before,
                               Instant now)
{
    Instant start = appointment_start(appointment);
    /* Its time is corrected, but it is the same visit. */
    if (appointment->followed_start == before.start && before.start != NEVER &&
        calendar_wall_midnight(appointment->tenant->zone, before.start) ==
            attendance_day(appointment))
        appointment->followed_start = start;
    if (event->catch_up && !before.was_known)
        appointment->history_start = start;
    if (event->catch_up && appointment->facts.watched && !before.was_watched)
        appointment->followed_start = NEVER;
    if (before.start != start)
        appointment->typed_at = MIN(zone_resolve(appointment->tenant->zone, event->timestamp), now);
    /* Its site sends only the misses of so old a day, which would make a false report. */
    if (!before.was_known && attendance_predates_watch(appointment))
        appointment->counted = true;
    /* It was booked and fell due while the link was down, or was typed in afterwards. */
    if (!event->catch_up && !before.was_known && start >= appointment->tenant->follow_up_since)
        appointment->followed_start = start;
}
