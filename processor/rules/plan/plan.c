#include "processor/rules/plan/plan.h"

#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/patient/noted.h"
#include "processor/rules/plan/plan_private.h"
#include "processor/rules/plan/timing.h"

#include <inttypes.h>
#include <string.h>

#define SILENCE_RECHECK (5 * SECOND)

/* Once it has been tried, or is an answer to one person, a message cannot follow a new number. */
static bool is_bound_to_addressee(const Message *message)
{
    return !message_is_open(message) || message->attempts > 0 ||
           kind_traits(message->kind)->is_answer;
}

static Id id_of_copy(const char *identity, int copy)
{
    g_autofree char *whole =
        copy == 0 ? g_strdup(identity) : g_strdup_printf("%s, copy %d", identity, copy);
    return digest_id(crypto_hash(whole, strlen(whole)));
}

/* Each addressee gets a copy of its own, and one only. */
Message *plan_find_or_add(Appointment *appointment, MessageKind kind, Instant start,
                          const char *distinction)
{
    g_autofree char *identity = g_strdup_printf("%s %s %" PRId64 " %s", appointment->id.text,
                                                kind_name(kind), start / SECOND, distinction);
    Message *unused = NULL;
    Id id;
    for (int copy = 0;; copy++) {
        id = id_of_copy(identity, copy);
        Message *message = appointment_find_message(appointment, &id);
        if (message == NULL)
            break;
        if (!is_bound_to_addressee(message))
            unused = unused != NULL ? unused : message;
        else if (appointment_addresses(appointment, message))
            return message;
    }
    if (unused != NULL)
        return unused;
    Message *added = g_new(Message, 1);
    *added = (Message){.id = id,
                       .kind = kind,
                       .start = start,
                       .addressee = appointment->addressees.current,
                       .state = STATE_SCHEDULED};
    g_ptr_array_add(appointment->messages, added);
    return added;
}

bool plan_take(Plan *plan, Message *message)
{
    g_ptr_array_add(plan->decided, message);
    if (message->state != STATE_SKIPPED)
        return message_is_open(message);
    /* Once its time is past, its reason is history. Only a change lifts what a worker found. */
    return message_is_open(message) && plan->now < message->expires_at &&
           !message_was_withheld(message, plan->now) &&
           (!reason_is(message->reason, CLASS_FOUND_WHEN_SENDING) || plan->occasion.after_change);
}

static Reason reason_for_lateness(const Message *message)
{
    if (message->waiting_for != REASON_NONE)
        return message->waiting_for;
    return kind_traits(message->kind)->lasts_until_start ? REASON_STARTED : REASON_EXPIRED;
}

/*
 * A message has five times, because each answers a different question:
 *
 *   ready_at    When do the rules want it? Lateness is judged from here, so nothing else moves it.
 *   not_before  When may a provider be tried again? Only an attempt or a refusal sets it.
 *   expires_at  When is it of no more use? Past this it is skipped, with what it was waiting for.
 *   due_at      What do people see? It is ready_at, moved by quiet hours and pauses. Once that
 *               has passed it stays, so that a retry does not hide how late the message is.
 *   wake_at     When must the scheduler look at it? That is the first moment at which it may go,
 *               or its expiry if it waits for a person, so that it always ends with a reason.
 *
 * A message that is already awake is left alone: it may be queued, and making it scheduled again
 * would put it behind every other. So is one that is parked, unless a change may give it a route.
 */
static void schedule(const Plan *plan, Message *message, SendTime time)
{
    Instant wake_at = time.at;
    Reason waiting_for = message->not_before > plan->now ? message->waiting_for : REASON_NONE;
    if (plan->tenant->paused && !kind_traits(message->kind)->goes_in_pause) {
        wake_at = message->expires_at;
        waiting_for = REASON_PAUSED;
    } else if (time.at <= plan->now && plan->occasion.site_silent && !message->by_hand &&
               plan->tenant->hold_when_silent) {
        wake_at = MIN(plan->now + SILENCE_RECHECK, message->expires_at);
        waiting_for = REASON_SITE_SILENT;
    }
    if (time.cause != REASON_NONE)
        message->due_at = time.early_from != NEVER ? time.early_from : time.at;
    else if (message->due_at > plan->now || message->ready_at > plan->now)
        message->due_at = message->ready_at;
    bool is_awake =
        message_is_waiting(message) && message->wake_at != NEVER && message->wake_at <= plan->now;
    bool stays_parked = message->parked_on != NULL && !plan->occasion.after_change;
    if (wake_at <= plan->now && (is_awake || stays_parked))
        return;
    message->parked_on = NULL;
    message->state = STATE_SCHEDULED;
    message->reason = REASON_NONE;
    message->waiting_for = waiting_for;
    message->wake_at = wake_at;
}

Instant plan_decide(const Plan *plan, Message *message, Reason why_not, bool may_go_early)
{
    message->wall = timing_wall(plan->appointment);
    message->says_remote = visit_time_is_remote(plan->appointment);
    if (message->due_at == NEVER)
        message->due_at = message->ready_at;
    if (!is_bound_to_addressee(message))
        message->addressee = plan->appointment->addressees.current;
    if (!appointment_addresses(plan->appointment, message))
        why_not = REASON_READDRESSED;
    if (why_not != REASON_NONE) {
        message_skip(message, why_not);
        return NEVER;
    }
    SendTime time = timing_for(plan->appointment, message, may_go_early, plan->now);
    if (time.at == NEVER)
        message_skip(message,
                     time.cause != REASON_NONE ? time.cause : reason_for_lateness(message));
    else
        schedule(plan, message, time);
    return time.at;
}

Reason plan_why_not_to_come(const Plan *plan)
{
    const Tenant *tenant = plan->tenant;
    if (plan->why_off != REASON_NONE)
        return plan->why_off;
    if (plan->why_unreachable != REASON_NONE)
        return plan->why_unreachable;
    if (calendar_pause_around(&tenant->pause_dates, tenant->zone, plan->start).until != NEVER)
        return REASON_PAUSED;
    return REASON_NONE;
}

/* A change of zone keeps the instant or the clinic's clock, by how the start was written. */
bool plan_has_same_start(const Plan *plan, const Message *message)
{
    if (plan->start == NEVER)
        return false;
    if (visit_time_is_day_only(plan->appointment) || timing_is_day_alone(message->wall))
        return timing_names_wall(plan->appointment, message->wall);
    return message->expires_at == plan->start || message->wall == timing_wall(plan->appointment);
}

static Reason why_withdrawn(const Plan *plan, const Message *message)
{
    if (plan->why_off == REASON_EXCLUDED ||
        (plan->why_off != REASON_NONE && message_tells(message) != TELLS_IT_IS_OFF))
        return plan->why_off;
    bool speaks_of_another = message->start != plan->spoken_start;
    if (!appointment_addresses(plan->appointment, message) && !speaks_of_another)
        return REASON_READDRESSED;
    if (message->kind == KIND_MISSED && message->offset != 0 && !speaks_of_another)
        return REASON_RULES_CHANGED;
    if (message_tells(message) == TELLS_TIME && plan_has_same_start(plan, message) &&
        (speaks_of_another || message->kind == KIND_REMINDER))
        return REASON_RULES_CHANGED;
    return speaks_of_another ? REASON_RESCHEDULED : REASON_SUPERSEDED;
}

static void withdraw_the_rest(const Plan *plan)
{
    const GPtrArray *messages = plan->appointment->messages;
    for (guint i = 0; i < messages->len; i++) {
        Message *message = messages->pdata[i];
        if (message_is_waiting(message) && !g_ptr_array_find(plan->decided, message, NULL))
            message_skip(message, why_withdrawn(plan, message));
    }
}

void plan_open_messages(Appointment *appointment, Occasion occasion)
{
    /* Whoever has a wrong number may have asked to cancel. */
    if (appointment->cancel_start != NEVER && noted_number_is_wrong(appointment) &&
        eligibility_of_appointment(appointment) == REASON_CANCEL_REQUESTED) {
        appointment->cancel_start = NEVER;
        appointment->changed = true;
    }
    g_autoptr(GPtrArray) decided = g_ptr_array_new();
    Instant start = companions_first_start(appointment);
    bool is_day_only = visit_time_is_day_only(appointment);
    Plan plan = {
        .appointment = appointment,
        .tenant = appointment->tenant,
        .rules = appointment->rules,
        .occasion = occasion,
        .now = occasion.now,
        .start = start,
        .spoken_start = timing_spoken_start(appointment),
        .due_by = is_day_only ? visit_time_due_by(appointment) : start,
        .why_off = eligibility_of_appointment(appointment),
        .why_unreachable = eligibility_of_patient(appointment),
        .decided = decided,
    };
    if (plan.why_unreachable == REASON_NONE && told_knows_better(appointment))
        plan.why_unreachable = REASON_RESTORE;
    attendance_judge(appointment, plan.now);
    bool about_to_be_told = plan_notices(&plan);
    bool came_too_late = appointment->history_start == appointment_start(appointment) &&
                         !(is_day_only && plan.now < plan.due_by);
    bool never_had_reminders = came_too_late || appointment->given_away_at != NEVER;
    if (start != NEVER && !never_had_reminders && appointment->retention_stage != RETAIN_VERSION)
        plan_reminders(&plan, about_to_be_told);
    plan_answers(&plan);
    plan_announcements(&plan);
    plan_follow_ups(&plan);
    withdraw_the_rest(&plan);
}

void plan_messages(Appointment *appointment, Occasion occasion)
{
    plan_open_messages(appointment, occasion);
    plan_recalls(appointment, occasion.now);
}

bool plan_resend(Appointment *appointment, Message *message, Instant now)
{
    if ((message->state != STATE_FAILED && message->state != STATE_UNKNOWN) ||
        !appointment_addresses(appointment, message))
        return false;
    const Occasion occasion = {.now = now, .after_change = true};
    message->dead_letter = DEAD_LETTER_NONE;
    Message before = *message;
    message_defer(message, REASON_NONE, now);
    message->route = NULL;
    message->tries = 0;
    message->refused_at = NEVER;
    message->by_hand = true;
    message->maybe_sent = false;
    plan_messages(appointment, occasion);
    if (message_is_waiting(message))
        return true;
    *message = before;
    plan_messages(appointment, occasion);
    return false;
}

void plan_withdraw_cancellation(Appointment *appointment, Instant now)
{
    appointment->cancel_start = NEVER;
    appointment->changed = true;
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
}
