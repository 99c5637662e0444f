#include "processor/rules/plan/plan_private.h"

#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/plan/timing.h"

#define ON_TIME (5 * MINUTE)

typedef struct {
    Message *message;
    Instant goes_at; /* NEVER unless it is waiting to go */
} Slot;

static bool rules_have_offset(const MessageRules *rules, Duration offset)
{
    for (int i = 0; i < rules->offsets.count; i++)
        if (rules->offsets.before_start[i] == offset)
            return true;
    return false;
}

/*
 * One that went for an offset since dropped stands for those that would follow it within half the
 * time that was then left: 24h for 20h, but a week's not for a day's.
 */
static bool stands_for(const Plan *plan, const Message *earlier, const Message *reminder)
{
    if (earlier->kind != KIND_REMINDER || !message_was_told(earlier) ||
        !appointment_addresses(plan->appointment, earlier) ||
        (earlier->start != reminder->start && !plan_has_same_start(plan, earlier)))
        return false;
    const Appointment *visit = plan->appointment;
    if (earlier->offset == reminder->offset ||
        (visit_time_is_day_only(visit) &&
         timing_days_before(visit, earlier->offset) == timing_days_before(visit, reminder->offset)))
        return true;
    return !rules_have_offset(plan->rules, earlier->offset) &&
           reminder->ready_at - earlier->attempted_at < (plan->start - earlier->attempted_at) / 2;
}

/* It went under other rules, or for the appointment that this one replaces. */
static bool is_repeat(const Plan *plan, const Message *reminder)
{
    g_autoptr(GPtrArray) all = appointment_all_messages(plan->appointment);
    for (guint i = 0; i < all->len; i++)
        if (stands_for(plan, all->pdata[i], reminder))
            return true;
    return false;
}

static Reason why_not_to_remind(const Plan *plan, const Message *reminder, bool about_to_be_told)
{
    if (plan->why_off == REASON_NONE && plan->now >= reminder->expires_at)
        return reminder->waiting_for != REASON_NONE ? reminder->waiting_for : REASON_STARTED;
    Reason why_not = plan_why_not_to_come(plan);
    if (why_not == REASON_NONE && plan->rules->is_silent_arm)
        return about_to_be_told ? REASON_SUPERSEDED : REASON_SILENT_ARM;
    return why_not == REASON_NONE && is_repeat(plan, reminder) ? REASON_SUPERSEDED : why_not;
}

/* A late reminder is dropped where it would only crowd another message with the same news. */
static void supersede_late_ones(const Slot *slots, int count, Instant told_at,
                                bool about_to_be_told)
{
    const Message *next = NULL;
    Instant next_goes_at = NEVER;
    for (int i = count - 1; i >= 0; i--) {
        Message *reminder = slots[i].message;
        Instant goes_at = slots[i].goes_at;
        if (goes_at > reminder->ready_at + ON_TIME &&
            (about_to_be_told || told_at >= reminder->ready_at ||
             (next != NULL && next_goes_at - goes_at <= next->offset)))
            message_skip(reminder, REASON_SUPERSEDED);
        if (reminder->state != STATE_SKIPPED) {
            next = reminder;
            next_goes_at = goes_at != NEVER ? goes_at : reminder->due_at;
        }
    }
}

/* One that a pause moves is dropped if the patient hears the same on that day, or has since. */
static void supersede_moved_ones(const Plan *plan, const Slot *slots, int count, Instant told_at)
{
    Zone *zone = plan->tenant->zone;
    for (int i = 0; i < count; i++) {
        Message *reminder = slots[i].message;
        if (!message_is_waiting(reminder))
            continue;
        Period eve = timing_before_pause(plan->appointment, reminder);
        if (eve.until != NEVER && told_at != NEVER &&
            zone_to_wall(zone, told_at) >= calendar_wall_midnight(zone, eve.from))
            message_skip(reminder, REASON_SUPERSEDED);
        else
            told_at = MAX(told_at, slots[i].goes_at);
    }
}

void plan_reminders(Plan *plan, bool about_to_be_told)
{
    const Offsets *offsets = &plan->rules->offsets;
    const Message *told = appointment_last_reached(plan->appointment);
    bool knows_start = told != NULL && timing_names_start(plan->appointment, told);
    bool reminded = knows_start && told->kind == KIND_REMINDER;
    Slot slots[OFFSET_LIMIT];
    int count = 0;
    for (int i = 0; i < offsets->count; i++) {
        Instant ready_at = timing_of_reminder(plan->appointment, i);
        if (ready_at == NEVER)
            continue;
        Duration offset = offsets->before_start[i];
        Message *reminder = plan_find_or_add(plan->appointment, KIND_REMINDER, plan->spoken_start,
                                             duration_format(offset).text);
        Instant goes_at = NEVER;
        if (plan_take(plan, reminder)) {
            reminder->offset = offset;
            reminder->ready_at = ready_at;
            reminder->expires_at = timing_last_reminder(plan->appointment);
            goes_at = plan_decide(plan, reminder,
                                  why_not_to_remind(plan, reminder, about_to_be_told), !reminded);
        }
        reminded = reminded || goes_at != NEVER;
        slots[count++] = (Slot){reminder, goes_at};
    }
    Instant told_at = knows_start ? told->attempted_at : NEVER;
    supersede_late_ones(slots, count, told_at, about_to_be_told);
    supersede_moved_ones(plan, slots, count, about_to_be_told ? plan->now : told_at);
}
