/*
 * What a patient last heard about a visit, by a text, an announcement or a call, beside what is
 * true. Notices and the call list both follow from it.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"

typedef enum {
    HEARD_BY_TEXT,
    HEARD_BY_ANNOUNCEMENT,
    HEARD_BY_CALL,
} HeardBy;

/* One thing that the patient was told, or may have been. It is all zeroes for nothing. */
typedef struct {
    Tells tells;
    HeardBy by;
    Id id; /* sets its correction apart from that of anything else that they heard */
    Instant at;
    Instant start; /* as a text would name it */
    Instant wall;  /* the same start on the clinic's clock */
    Instant until; /* after which nobody sets out for that start */
    int64_t addressee;
    bool remote;  /* that they are not to travel */
    bool arrived; /* it surely got to that addressee, and surely said this */
} Heard;

typedef struct {
    Tells truth;
    Heard last;
    Heard last_of_visit; /* leaving out announcements, which are about a day */
    /* Of what they may still believe and is not so, that which matters for longest. */
    Heard untrue;
    Instant misled_until;    /* when that stops mattering; or NEVER */
    Instant contradicted_at; /* when they last heard other than the truth; or NEVER */
    bool has_truth;          /* they surely heard it, and nothing has replaced it */
} Told;

Told told_of(const Appointment *appointment);
/* What a patient who was rung now would be told, about the start that it has now. */
Tells told_truth(const Appointment *appointment);
bool told_is_true(const Appointment *appointment, const Heard *heard);
/* Whether they heard to travel to a visit that is now remote, or the reverse. */
bool told_wrong_manner(const Appointment *appointment, const Heard *heard);
/* Whether a call told them of a change that the centre has lost in a restore, and not had again. */
bool told_knows_better(const Appointment *appointment);
/* What a message says to whoever has it. */
Heard told_by_message(const Appointment *appointment, const Message *message);
/* Whether what a call told the patient is so now. */
bool told_call_is_true(const Appointment *appointment, const Note *call);
