#include "processor/rules/replies/reply.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/patient/noted.h"
#include "processor/rules/plan/timing.h"

/* clang-format off */
static const struct {
    const char *name;
    const char *words;
} OUTCOMES[REPLY_OUTCOME_COUNT] = {
    [REPLY_CONFIRMED] = {"confirmed", "the patient will come"},
    [REPLY_CANCELLING] = {"cancelling", "the site is being asked to cancel it"},
    [REPLY_CANCELLED] = {"cancelled", "it is cancelled in OpenMRS"},
    [REPLY_REPEATED] = {"repeated", "the patient had asked to cancel already"},
    [REPLY_OPTED_OUT] = {"opted_out", "the number gets no more messages"},
    [REPLY_OPTED_IN] = {"opted_in", "the number gets messages again"},
    [REPLY_ACKNOWLEDGED] = {"acknowledged", "it acknowledged a page"},
    [REPLY_NOT_A_PHONE] = {"not_a_phone", "the sender is not a phone"},
    [REPLY_OVERTAKEN] = {"overtaken", "the patient wrote something else after it, which holds"},
    [REPLY_UNCLEAR] = {"unclear", "its meaning is not clear; read it"},
    [REPLY_AMBIGUOUS] = {"ambiguous", "the number has several appointments; ask which is meant"},
    [REPLY_UNKNOWN_CODE] = {"unknown_code", "its code fits no appointment; ask which is meant"},
    [REPLY_NO_APPOINTMENT] = {"no_appointment", "the number was told of no coming appointment"},
    [REPLY_CHANGED] = {"changed", "the appointment or its phone has changed since the reminder; call"},
    [REPLY_CHANGED_MIND] = {"changed_mind", "the patient will come after all; restart reminders, or if it is cancelled, book again"},
    [REPLY_SEVERAL_THAT_DAY] = {"several_that_day", "the patient has several that day; ask which to cancel"},
    [REPLY_OPTED_OUT_BY_CANCEL] = {"opted_out_by_cancel", "the provider took it as STOP, but it may mean the appointment; call"},
    [REPLY_STILL_OPTED_OUT] = {"still_opted_out", "the patient wants messages again, but another opt-out holds; lift it"},
    [REPLY_UNMATCHED_ACK] = {"unmatched_ack", "it answers a page, but fits no one alert; ask which"},
    [REPLY_NO_WRITE_BACK] = {"no_write_back", "the patient cannot come; cancel it in OpenMRS"},
    [REPLY_NEEDS_NEW_DATE] = {"needs_new_date", "the patient cannot come on their return date; ring them, and have a clinician edit the date on their last form; a new form would count as a visit"},
    [REPLY_REFUSED] = {"refused", "the patient cannot come, and OpenMRS refused; cancel it there"},
    [REPLY_MOVED] = {"moved", "the patient could not come, and it has since moved; it was not cancelled"},
    [REPLY_BEGUN] = {"begun", "the patient could not come, and it began before it was cancelled"},
    [REPLY_DOUBTFUL_TIME] = {"doubtful_time", "its time is wrong, so it may be older than the patient's last answer; call"},
    [REPLY_STOPPED_BY_DESK] = {"stopped_by_desk", "staff who cannot see this patient have opted the number out; ask the patient, and lift it if it is wrong"},
    [REPLY_WRONG_BY_DESK] = {"wrong_by_desk", "staff who cannot see this patient have found the number wrong, so its texts are stopped; ring it, and correct the call if it is the patient's"},
};
/* clang-format on */

const char *reply_outcome_name(ReplyOutcome outcome)
{
    return OUTCOMES[outcome].name;
}

const char *reply_outcome_in_words(ReplyOutcome outcome)
{
    return OUTCOMES[outcome].words;
}

ReplyOutcome reply_outcome_from_name(const char *name)
{
    for (ReplyOutcome outcome = 0; outcome < REPLY_OUTCOME_COUNT; outcome++)
        if (text_equal(OUTCOMES[outcome].name, name))
            return outcome;
    return REPLY_UNCLEAR;
}

bool reply_needs_staff(ReplyOutcome outcome)
{
    return outcome >= REPLY_UNCLEAR;
}

bool reply_asks_to_cancel(ReplyOutcome outcome)
{
    return outcome == REPLY_CANCELLING || outcome == REPLY_NEEDS_NEW_DATE;
}

bool reply_deserves_help(ReplyOutcome outcome)
{
    return outcome == REPLY_UNCLEAR || outcome == REPLY_AMBIGUOUS || outcome == REPLY_UNKNOWN_CODE;
}

static bool has_begun(const Appointment *appointment, Instant now)
{
    Reason why_not = eligibility_of_appointment(appointment);
    return visit_time_due_by(appointment) <= now || reason_is(why_not, CLASS_ARRIVED) ||
           why_not == REASON_MISSED;
}

static ReplyOutcome decide_for(Intent intent, const Appointment *appointment, const char *phone,
                               Instant now)
{
    Reason why_not = eligibility_of_appointment(appointment);
    if (noted_number_is_wrong(appointment))
        return REPLY_CHANGED;
    if (why_not == REASON_CANCEL_REQUESTED || why_not == REASON_CANCELLED)
        return intent == INTENT_CANCEL ? REPLY_REPEATED : REPLY_CHANGED_MIND;

    const Message *told = appointment_last_reached(appointment);
    bool knows_start = told != NULL && timing_names_start(appointment, told);
    if (!knows_start || !text_equal(appointment->contact.phone.text, phone))
        return REPLY_CHANGED;
    if (has_begun(appointment, now))
        return intent == INTENT_CANCEL ? REPLY_BEGUN : REPLY_CONFIRMED;
    if (why_not != REASON_NONE)
        return REPLY_CHANGED;
    if (intent == INTENT_CANCEL && facts_kind_is(&appointment->facts, RETURN_DATE))
        return REPLY_NEEDS_NEW_DATE;
    return intent == INTENT_CANCEL ? REPLY_CANCELLING : REPLY_CONFIRMED;
}

/* Cancelled ones still count: a 2 that is sent twice must not go on to cancel the next. */
ReplyOutcome reply_decide(Meaning meaning, const GPtrArray *reminded, const char *phone,
                          Instant now, Appointment **about)
{
    guint matches = 0;
    for (guint i = 0; i < reminded->len; i++) {
        Appointment *appointment = reminded->pdata[i];
        if (meaning.code.text[0] != '\0' &&
            !text_equal(meaning.code.text, reply_code_of(&appointment->id).text))
            continue;
        matches++;
        *about = matches == 1 ? appointment : NULL;
    }

    if (reminded->len == 0)
        return REPLY_NO_APPOINTMENT;
    if (meaning.intent != INTENT_CONFIRM && meaning.intent != INTENT_CANCEL)
        return REPLY_UNCLEAR;
    if (matches != 1)
        return matches == 0 ? REPLY_UNKNOWN_CODE : REPLY_AMBIGUOUS;
    return decide_for(meaning.intent, *about, phone, now);
}

ReplyOutcome reply_check_button(ReplyOutcome outcome, const Appointment *appointment,
                                const Id *message_id)
{
    const Message *message = appointment_find_message(appointment, message_id);
    bool holds = message != NULL && timing_names_start(appointment, message) &&
                 appointment_addresses(appointment, message);
    bool acts = outcome == REPLY_CONFIRMED || reply_asks_to_cancel(outcome);
    return acts && !holds ? REPLY_CHANGED : outcome;
}

Meaning reply_beside_buttons(Meaning typed)
{
    bool is_answer = typed.intent == INTENT_CONFIRM || typed.intent == INTENT_CANCEL;
    return is_answer ? (Meaning){.intent = INTENT_UNCLEAR} : typed;
}

ReplyOutcome reply_follow_cancellation(const Appointment *appointment, Instant start,
                                       ReplyOutcome before, bool site_writes_back, Instant now)
{
    if (eligibility_of_appointment(appointment) == REASON_CANCELLED)
        return REPLY_CANCELLED;
    if (appointment_start(appointment) != start || appointment->cancel_start != start ||
        appointment_last_event(appointment) == EVENT_VOIDED)
        return REPLY_MOVED;
    if (has_begun(appointment, now) && before != REPLY_NEEDS_NEW_DATE)
        return REPLY_BEGUN;
    return before == REPLY_CANCELLING && !site_writes_back ? REPLY_NO_WRITE_BACK : before;
}
