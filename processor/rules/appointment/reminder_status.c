#include "processor/rules/appointment/reminder_status.h"

#include "common/base/text.h"
#include "processor/rules/appointment/closure.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/plan/timing.h"

#define LONGEST_FAIR_WAIT (15 * MINUTE)

/* How much each state tells staff. A failure tells more than the reminder that is still to come. */
static const int WEIGHTS[STATE_COUNT] = {
    [STATE_SKIPPED] = 1, [STATE_SCHEDULED] = 2, [STATE_QUEUED] = 2, [STATE_SENDING] = 2,
    [STATE_FAILED] = 3,  [STATE_UNKNOWN] = 4,   [STATE_SENT] = 5,   [STATE_DELIVERED] = 6,
};

static int weight_of(const Message *message)
{
    if (reason_is(message->reason, CLASS_GAVE_WAY))
        return 0;
    if (message->went_astray && message_was_told(message))
        return WEIGHTS[STATE_FAILED];
    return WEIGHTS[message->reason == REASON_COMBINED ? STATE_SENT : message->state];
}

/* When the patient was last told something that is not so now. It undoes all that went before. */
static Instant misled_at(const Appointment *appointment, const GPtrArray *messages)
{
    Instant at = NEVER;
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        if (message_was_told(message) && message_tells(message) != TELLS_NOTHING &&
            appointment_addresses(appointment, message) &&
            !timing_names_start(appointment, message))
            at = MAX(at, message->attempted_at);
    }
    return at;
}

/* Of the messages that give this patient, at this address, the start as it is now. */
static const Message *weightiest(const Appointment *appointment)
{
    g_autoptr(GPtrArray) all = appointment_all_messages(appointment);
    bool is_on = eligibility_of_appointment(appointment) == REASON_NONE;
    Instant undone_before = is_on ? misled_at(appointment, all) : NEVER;
    const Message *best = NULL;
    for (guint i = 0; i < all->len; i++) {
        const Message *message = all->pdata[i];
        bool is_inherited = i < appointment->inherited->len;
        if (!timing_names_start(appointment, message) ||
            !appointment_addresses(appointment, message) ||
            (message_was_told(message) ? message->attempted_at < undone_before : is_inherited))
            continue;
        int lead = best != NULL ? weight_of(message) - weight_of(best) : 1;
        if (lead > 0 || (lead == 0 && message->due_at < best->due_at))
            best = message;
    }
    return best;
}

/* The notice that the visit is off, while a patient who lacks it could still set out. */
static const Message *cancellation_owed(const Appointment *appointment, Instant now)
{
    const Message *told = appointment_last_told(appointment);
    const Message *newest = NULL;
    for (guint i = 0; told != NULL && i < appointment->messages->len; i++) {
        const Message *notice = appointment->messages->pdata[i];
        if (notice->kind == KIND_CANCELLED && notice->expires_at > now && weight_of(notice) > 0 &&
            (notice == told || (notice->ready_at >= told->attempted_at &&
                                appointment_addresses(appointment, notice))) &&
            (newest == NULL || notice->ready_at >= newest->ready_at))
            newest = notice;
    }
    bool is_on = eligibility_of_appointment(appointment) == REASON_NONE &&
                 appointment_start(appointment) > now;
    bool has_gone = newest != NULL && message_was_told(newest) && newest->state != STATE_UNKNOWN;
    return is_on || has_gone || appointment->cancel_start != NEVER ? NULL : newest;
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

/* Nobody rings a family after a death, or a patient who has refused to be contacted. */
static bool may_call(const Appointment *appointment)
{
    Reason patient = eligibility_of_patient(appointment);
    return patient == REASON_NONE || reason_is(patient, CLASS_TAKES_NO_TEXTS);
}

static ReminderStatus status_by_messages(const Appointment *appointment, Instant now)
{
    const Message *owed = cancellation_owed(appointment, now);
    const Message *best = owed != NULL ? owed : weightiest(appointment);
    Reason off = eligibility_of_appointment(appointment);
    Reason patient = eligibility_of_patient(appointment);
    ReminderStatus reminder =
        best != NULL ? status_by(best) : (ReminderStatus){.word = "not_sent", .reason = off};
    bool is_coming = off == REASON_NONE && appointment_start(appointment) > now;
    /* Whatever went before has then told them nothing. */
    if (is_coming && reason_is(patient, CLASS_TAKES_NO_TEXTS))
        reminder = (ReminderStatus){"not_sent", patient, .needs_call = true};
    reminder.by = best;
    reminder.may_set_out = is_coming || owed != NULL;
    return reminder;
}

ReminderStatus reminder_status_of(const Appointment *appointment, Instant now)
{
    ReminderStatus reminder = status_by_messages(appointment, now);
    Closure closure = closure_of(appointment, now);
    reminder.closed = closure == CLOSURE_TOLD_TO_COME;
    if (closure != CLOSURE_NONE)
        reminder.needs_call = closure != CLOSURE_ANNOUNCED || appointment_is_call_only(appointment);
    reminder.needs_call = reminder.needs_call && reminder.may_set_out && may_call(appointment);
    return reminder;
}

/* A visit that is booked late has a reminder that was due before the centre had heard of it. */
static ReminderStatus status_if_stuck(const Appointment *appointment, bool providers_are_down,
                                      Instant now)
{
    ReminderStatus reminder = reminder_status_of(appointment, now);
    const Message *message = reminder.by;
    if (message == NULL || !text_equal(reminder.word, "waiting") ||
        message->waiting_for == REASON_PAUSED)
        return reminder;
    Duration late = now - MAX(message->due_at, appointment->heard_at);
    if (late < (providers_are_down ? 0 : LONGEST_FAIR_WAIT))
        return reminder;
    if (reminder.reason == REASON_NONE)
        reminder.reason = providers_are_down ? REASON_PROVIDER_UNAVAILABLE : REASON_LATE;
    reminder.needs_call = reminder.may_set_out && may_call(appointment);
    return reminder;
}

ReminderStatus reminder_status_in_doubt(const Appointment *appointment, const Doubts *doubts,
                                        bool providers_are_down)
{
    ReminderStatus reminder = status_if_stuck(appointment, providers_are_down, doubts->now);
    const Hold *hold = doubts_about(doubts, appointment);
    if (hold == NULL || doubts->now - hold->since < HOLD_LASTING)
        return reminder;
    /* A visit that a slip has moved into the past, or called off, may well be on. */
    Instant was = hold->cause == HOLD_MASS_CHANGE ? appointment->start_before : NEVER;
    reminder.reason = hold_reason(hold->cause);
    reminder.in_doubt = true;
    reminder.needs_call =
        may_call(appointment) && MAX(appointment_start(appointment), was) > doubts->now;
    return reminder;
}
