/* Which appointment a reply is about, and what becomes of it. It never guesses. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/replies/reply_parser.h"

/* A patient may answer a reminder just after the appointment has begun. */
#define REPLY_LINGER (12 * HOUR)

typedef enum {
    REPLY_CONFIRMED,
    REPLY_CANCELLING,
    REPLY_CANCELLED,
    REPLY_REPEATED,
    REPLY_OPTED_OUT,
    REPLY_OPTED_IN,
    REPLY_ACKNOWLEDGED,
    REPLY_NOT_A_PHONE,
    REPLY_OVERTAKEN,
    /* From here on, it needs a person. */
    REPLY_UNCLEAR,
    REPLY_AMBIGUOUS,
    REPLY_UNKNOWN_CODE,
    REPLY_NO_APPOINTMENT,
    REPLY_CHANGED,
    REPLY_CHANGED_MIND,
    REPLY_SEVERAL_THAT_DAY,
    REPLY_OPTED_OUT_BY_CANCEL,
    REPLY_STILL_OPTED_OUT,
    REPLY_UNMATCHED_ACK,
    REPLY_NO_WRITE_BACK,
    REPLY_NEEDS_NEW_DATE,
    REPLY_REFUSED,
    REPLY_MOVED,
    REPLY_BEGUN,
    REPLY_DOUBTFUL_TIME,
    /* These two are no replies, but word to a private programme's staff. */
    REPLY_STOPPED_BY_DESK,
    REPLY_WRONG_BY_DESK,
    REPLY_OUTCOME_COUNT,
} ReplyOutcome;

const char *reply_outcome_name(ReplyOutcome outcome);
const char *reply_outcome_in_words(ReplyOutcome outcome);
ReplyOutcome reply_outcome_from_name(const char *name);
bool reply_needs_staff(ReplyOutcome outcome);
/* Whether it stops the reminders, and is followed until the visit is cancelled or moved. */
bool reply_asks_to_cancel(ReplyOutcome outcome);
/* Whether the patient could put it right by writing again. */
bool reply_deserves_help(ReplyOutcome outcome);

/* `reminded` has the Appointments that the number was told of. *about stays NULL unless one is
 * meant. */
ReplyOutcome reply_decide(Meaning meaning, const GPtrArray *reminded, const char *phone,
                          Instant now, Appointment **about);

/* A button answers for the time that its own message gave, and not for a later one. */
ReplyOutcome reply_check_button(ReplyOutcome outcome, const Appointment *appointment,
                                const Id *message_id);
/* Where there are buttons, typed words about a visit are for staff to read. */
Meaning reply_beside_buttons(Meaning typed);

/* How a patient's request to cancel stands now, given how it stood. */
ReplyOutcome reply_follow_cancellation(const Appointment *appointment, Instant start,
                                       ReplyOutcome before, bool site_writes_back, Instant now);
