/* Whether a patient knows of their appointment as it is now: the answer that staff need. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/hold/doubts.h"

typedef struct {
    const char *word; /* delivered, sent, waiting, unknown, failed or not_sent */
    Reason reason;    /* for the last three, or why it waits */
    Instant at;       /* when it went, or is due */
    bool may_set_out; /* for a visit that is to come, or that they believe is */
    bool needs_call;
    bool in_doubt;     /* a lasting hold is the reason */
    const Message *by; /* the appointment's message that decides it, or NULL */
    bool closed;       /* the patient was told to come on a day that is now paused */
} ReminderStatus;

ReminderStatus reminder_status_of(const Appointment *appointment, Instant now);

/* The same, given the holds, and whether every provider that could take its messages is down. */
ReminderStatus reminder_status_in_doubt(const Appointment *appointment, const Doubts *doubts,
                                        bool providers_are_down);
