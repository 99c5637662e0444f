#include "processor/rules/appointment/reminder_status.h"

#include "common/base/text.h"
#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/plan/timing.h"

#define LONGEST_FAIR_WAIT (15 * MINUTE)

/* How much each state tells staff. A failure tells more than the reminder that is still to come. */
static const int WEIGHTS[STATE_COUNT] = {
    [STATE_SKIPPED] = 1, [STATE_SCHEDULED] = 2, [STATE_QUEUED] = 2, [STATE_SENDING] = 2,
    [STATE_FAILED] = 3,  [STATE_UNKNOWN] = 4,   [STATE_SENT] = 5,   [STATE_DELIVERED] = 6,
};

static int weight_of(const Message *message)
{
    if (reason_is(message->reason, CLASS_GAVE_WAY) || message_is_implied(message))
        return 0;
    if (message->went_astray && message_was_told(message))
        return WEIGHTS[STATE_FAILED];
    return WEIGHTS[message->reason == REASON_COMBINED ? STATE_SENT : message->state];
}

/* Whether it gives the truth. Of a visit that is off, the reminder will do unless it misleads. */
static bool speaks_for(const Appointment *appointment, const Message *message, const Told *told,
                       bool is_misled)
{
    bool is_to_stay_away = told->truth != TELLS_TIME;
    if (is_to_stay_away && !is_misled)
        return timing_names_start(appointment, message);
    if (message_was_told(message) && message->attempted_at < told->contradicted_at)
        return false;
    if (!is_to_stay_away)
        return timing_names_start(appointment, message);
    const Announcement *announcement = appointment_announcement(appointment, message);
    bool says_so = announcement != NULL
                       ? announcement->says_closed && told->truth != TELLS_IT_IS_OFF
                       : message_tells(message) == TELLS_IT_IS_OFF;
    return says_so && weight_of(message) > 0 &&
           MAX(message->ready_at, message->attempted_at) >= told->contradicted_at;
}

/* Of the messages to this patient at this address. */
static const Message *weightiest(const Appointment *appointment, const Told *told, bool is_misled)
{
    g_autoptr(GPtrArray) all = appointment_all_messages(appointment);
    const Message *best = NULL;
    for (guint i = 0; i < all->len; i++) {
        const Message *message = all->pdata[i];
        bool is_inherited = i < appointment->inherited->len;
        if (!appointment_addresses(appointment, message) ||
            (is_inherited && !message_was_told(message)) ||
            !speaks_for(appointment, message, told, is_misled))
            continue;
        int lead = best != NULL ? weight_of(message) - weight_of(best) : 1;
        if (lead > 0 || (lead == 0 && message->due_at < best->due_at))
            best = message;
    }
    return best;
}

static ReminderStatus status_by(const Message *message)
{
    if (message->went_astray && message_was_told(message))
        return (ReminderStatus){"not_sent", REASON_READDRESSED, .needs_call = true};
    if (message->reason == REASON_COMBINED)
        return (ReminderStatus){"sent", .at = message->attempted_at};
    if (message->state == STATE_SKIPPED)
        return (ReminderStatus){"not_sent", message->reason,
                                .needs_call = message->reason != REASON_SILENT_ARM};
    if (message_is_waiting(message) || message->state == STATE_SENDING)
        return (ReminderStatus){"waiting", message->waiting_for, .at = message->due_at};
    return (ReminderStatus){state_name(message->state), message->reason, message->attempted_at,
                            .needs_call = message->reason != REASON_NONE};
}

/* Nobody rings a family after a death. One who wants no messages is listed only if ours misled
 * them. */
static bool may_call(const Appointment *appointment, const ReminderStatus *reminder)
{
    /* The wait for its service to be mapped must not leave a patient misled. */
    Appointment mapped = *appointment;
    mapped.placement.awaits_mapping &= reminder->untrue.tells == TELLS_NOTHING;
    Reason patient = eligibility_of_patient(&mapped);
    return patient == REASON_NONE || reason_is(patient, CLASS_TAKES_NO_TEXTS) ||
           (reason_is(patient, CLASS_WANTS_NO_TEXTS) && reminder->untrue.tells != TELLS_NOTHING);
}

/* A deleted row misleads nobody if another has taken its place, or is on at that time. */
static bool misleads(const Appointment *appointment, const Told *told, Instant now)
{
    bool is_covered =
        appointment_last_event(appointment) == EVENT_VOIDED &&
        (appointment->is_replaced || companions_are_on_near(appointment, told->untrue.start));
    return told->misled_until > now && !is_covered;
}

static bool is_coming(const Appointment *appointment, Instant now)
{
    return eligibility_of_appointment(appointment) == REASON_NONE &&
           visit_time_due_by(appointment) > now;
}

static ReminderStatus status_by_messages(const Appointment *appointment, const Told *told,
                                         Instant now)
{
    bool is_misled = misleads(appointment, told, now);
    const Message *best = weightiest(appointment, told, is_misled);
    Reason off = told->truth == TELLS_DAY_IS_CLOSED ? REASON_PAUSED
                                                    : eligibility_of_appointment(appointment);
    Reason patient = eligibility_of_patient(appointment);
    ReminderStatus reminder =
        best != NULL ? status_by(best) : (ReminderStatus){.word = "not_sent", .reason = off};
    /* Whatever went before has then told them nothing. */
    if (is_coming(appointment, now) && reason_is(patient, CLASS_TAKES_NO_TEXTS))
        reminder = (ReminderStatus){"not_sent", patient, .needs_call = true};
    if (is_misled && reason_is(patient, CLASS_WANTS_NO_TEXTS))
        reminder = (ReminderStatus){.word = "not_sent", .reason = patient};
    reminder.by = best;
    reminder.closed = told->truth == TELLS_DAY_IS_CLOSED && is_coming(appointment, now);
    reminder.untrue = is_misled ? told->untrue : (Heard){0};
    return reminder;
}

/* A visit that is booked late has a reminder that was due before the centre had heard of it. */
static void note_if_stuck(ReminderStatus *reminder, const Appointment *appointment,
                          bool providers_are_down, Instant now)
{
    const Message *message = reminder->by;
    if (message == NULL || !text_equal(reminder->word, "waiting") ||
        message->waiting_for == REASON_PAUSED)
        return;
    Duration late = now - MAX(message->due_at, appointment->heard_at);
    if (late < (providers_are_down ? 0 : LONGEST_FAIR_WAIT))
        return;
    if (reminder->reason == REASON_NONE)
        reminder->reason = providers_are_down ? REASON_PROVIDER_UNAVAILABLE : REASON_LATE;
    reminder->needs_call = true;
}

/* A patient needs a call if they were told what is no longer so, or no text will tell them. */
static bool needs_call(const Appointment *appointment, const ReminderStatus *reminder,
                       const Told *told, bool is_confirmed, Instant now)
{
    if (reminder->untrue.tells != TELLS_NOTHING)
        return true;
    if (told->has_truth || !is_coming(appointment, now))
        return false;
    return reminder->closed ||
           (reminder->needs_call && (!is_confirmed || appointment_is_call_only(appointment)));
}

ReminderStatus reminder_status_of(const Appointment *appointment, Instant now)
{
    Told told = told_of(appointment);
    ReminderStatus reminder = status_by_messages(appointment, &told, now);
    reminder.needs_call =
        may_call(appointment, &reminder) && needs_call(appointment, &reminder, &told, false, now);
    return reminder;
}

ReminderStatus reminder_status_in(const Appointment *appointment, Circumstances circumstances)
{
    Instant now = circumstances.doubts->now;
    Told told = told_of(appointment);
    ReminderStatus reminder = status_by_messages(appointment, &told, now);
    note_if_stuck(&reminder, appointment, circumstances.providers_are_down, now);
    reminder.needs_call =
        needs_call(appointment, &reminder, &told, circumstances.is_confirmed, now);
    reminder.in_doubt = appointment->facts.time_in_doubt;
    if (told_knows_better(appointment)) {
        reminder.reason = REASON_RESTORE;
        reminder.in_doubt = true;
    }
    const Hold *hold = doubts_about(circumstances.doubts, appointment);
    /* Whoever is about to ring with news must know at once that it is doubted. */
    bool has_news = reminder.untrue.tells != TELLS_NOTHING;
    if (hold != NULL && (has_news || now - hold->since >= HOLD_LASTING)) {
        /* A visit that a slip has moved into the past, or called off, may well be on. */
        Instant was = hold->cause == HOLD_MASS_CHANGE ? appointment->start_before : NEVER;
        reminder.reason = hold_reason(hold->cause);
        reminder.in_doubt = true;
        reminder.needs_call = has_news || MAX(visit_time_due_by(appointment), was) > now;
    }
    reminder.needs_call = reminder.needs_call && may_call(appointment, &reminder);
    return reminder;
}
