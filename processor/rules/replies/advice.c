#include "processor/rules/replies/advice.h"

#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/visit_time.h"

bool reply_is_about_cancelling(ReplyOutcome outcome)
{
    return reply_asks_to_cancel(outcome) || outcome == REPLY_CANCELLED ||
           outcome == REPLY_REPEATED || outcome == REPLY_CHANGED_MIND ||
           outcome == REPLY_NO_WRITE_BACK || outcome == REPLY_REFUSED;
}

const char *reply_advice(ReplyOutcome newest, const Appointment *visit, Instant now)
{
    if (visit == NULL || !reply_is_about_cancelling(newest))
        return reply_outcome_name(newest);
    Reason off = eligibility_of_appointment(visit);
    if (off == REASON_CANCELLED)
        return newest == REPLY_CHANGED_MIND ? "book_again" : ADVICE_SETTLED;
    /* Nobody can cancel a return date, and its patient is still due once the day is over. */
    if (off == REASON_CANCEL_REQUESTED && newest != REPLY_CHANGED_MIND &&
        facts_kind_is(&visit->facts, RETURN_DATE))
        return reply_outcome_name(REPLY_NEEDS_NEW_DATE);
    if (off != REASON_CANCEL_REQUESTED || visit_time_due_by(visit) <= now)
        return ADVICE_SETTLED;
    if (newest == REPLY_CHANGED_MIND)
        return "restart_reminders";
    return newest == REPLY_CANCELLING ? reply_outcome_name(newest) : "cancel_in_openmrs";
}
