/* What staff should do about a patient's replies, judged by the visit as it is now. */
#pragma once

#include "processor/rules/replies/reply.h"

#define ADVICE_SETTLED "settled"

/*
 * `newest` is the outcome of their last reply about this visit, and `visit` may be NULL. The result
 * is cancel_in_openmrs, needs_new_date, restart_reminders, book_again or settled, or else the
 * outcome's own name.
 */
const char *reply_advice(ReplyOutcome newest, const Appointment *visit, Instant now);
/* Whether it is one of the steps of asking to cancel, or of taking that back. */
bool reply_is_about_cancelling(ReplyOutcome outcome);
