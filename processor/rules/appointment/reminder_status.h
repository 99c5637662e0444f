/* Whether a patient knows of their appointment as it is now: the answer that staff need. */
#pragma once

#include "processor/rules/appointment/told.h"
#include "processor/rules/hold/doubts.h"

typedef struct {
    const char *word; /* delivered, sent, waiting, unknown, failed or not_sent */
    Reason reason;    /* for the last three, or why it waits */
    Instant at;       /* when it went, or is due */
    bool needs_call;
    bool in_doubt;     /* a hold is the reason */
    const Message *by; /* the appointment's message that decides it, or NULL */
    bool closed;       /* the visit is to come, on a day that is paused */
    Heard untrue;      /* what the patient may yet act on, though it is no longer so */
} ReminderStatus;

ReminderStatus reminder_status_of(const Appointment *appointment, Instant now);

/* What bears on it that the appointment does not hold. */
typedef struct {
    const Doubts *doubts;
    bool providers_are_down; /* every one that could take its messages */
    bool is_confirmed;       /* by a reply, for this start and from this number */
} Circumstances;

ReminderStatus reminder_status_in(const Appointment *appointment, Circumstances circumstances);
