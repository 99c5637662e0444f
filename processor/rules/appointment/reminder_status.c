#include "processor/rules/appointment/reminder_status.h"

#include "processor/rules/appointment/closure.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/plan/timing.h"

/* How much each state tells staff. A failure tells more than the reminder that is still to come. */
static const int WEIGHTS[STATE_COUNT] = {
    [STATE_SKIPPED] = 1, [STATE_SCHEDULED] = 2, [STATE_QUEUED] = 2, [STATE_SENDING] = 2,
    [STATE_FAILED] = 3,  [STATE_UNKNOWN] = 4,   [STATE_SENT] = 5,   [STATE_DELIVERED] = 6,
};

static int weight_of(const Message *message)
{
    if (message->reason == REASON_SUPERSEDED || message->reason == REASON_RULES_CHANGED)
        return 0;
    return WEIGHTS[message->reason == REASON_COMBINED ? STATE_SENT : message->state];
}

static const Message *weightiest(const Message *best, const Message *other,
                                 const Appointment *appointment)
{
    bool names_start = timing_names_start(appointment, other);
    if (!names_start || best == NULL)
        return names_start ? other : best;
    int lead = weight_of(other) - weight_of(best);
    return lead > 0 || (lead == 0 && other->due_at < best->due_at) ? other : best;
}

static ReminderStatus status_by(const Message *message)
{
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
    return patient == REASON_NONE || patient == REASON_NO_PHONE ||
           patient == REASON_INVALID_PHONE || patient == REASON_NO_EMAIL ||
           patient == REASON_SHARED_PHONE || patient == REASON_LANDLINE;
}

ReminderStatus reminder_status_of(const Appointment *appointment, Instant now)
{

    const Message *best = NULL;
    for (guint i = 0; i < appointment->inherited->len; i++) {
        const Message *earlier = &g_array_index(appointment->inherited, Message, i);
        best = message_was_told(earlier) ? weightiest(best, earlier, appointment) : best;
    }
    for (guint i = 0; i < appointment->messages->len; i++)
        best = weightiest(best, appointment->messages->pdata[i], appointment);

    Reason off = eligibility_of_appointment(appointment);
    ReminderStatus reminder =
        best != NULL ? status_by(best) : (ReminderStatus){.word = "not_sent", .reason = off};
    reminder.by = best;

    Closure closure = closure_of(appointment, now);
    reminder.closed = closure == CLOSURE_TOLD_TO_COME;
    if (closure != CLOSURE_NONE)
        reminder.needs_call = closure != CLOSURE_ANNOUNCED;
    reminder.needs_call = reminder.needs_call && may_call(appointment) && off == REASON_NONE &&
                          appointment_start(appointment) > now;
    return reminder;
}

ReminderStatus reminder_status_in_doubt(const Appointment *appointment, const Doubts *doubts)
{
    ReminderStatus reminder = reminder_status_of(appointment, doubts->now);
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
