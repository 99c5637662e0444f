/* What came of a person ringing a patient. */
#pragma once

#include "common/base/instant.h"
#include "processor/rules/message/message.h"

#define CALLS_KEPT 10 /* for each appointment */
#define CALL_NOTE_LIMIT 500

typedef enum {
    CALL_WILL_COME,
    CALL_NO_ANSWER,
    CALL_LATER,
    CALL_WRONG_NUMBER,
    CALL_ALREADY_CAME,
    CALL_TRANSFERRED,
    CALL_DECLINED,
    CALL_DIED,
    CALL_TOLD, /* of a change, or a closed day */
    CALL_OUTCOME_COUNT,
} CallOutcome;

typedef struct {
    const char *name; /* stored */
    const char *words;
    bool may_bring_back;
    bool settles;      /* the visit needs no more following up */
    Reason bars_texts; /* of any kind, for each of the patient's visits */
} CallTraits;

typedef struct {
    Instant at;
    CallOutcome outcome;
    Instant start; /* of the appointment, as it was then */
    Instant day;   /* on which to come, or to ring again; or NEVER */
    char *phone;
    char *by;
    char *note;
} PhoneCall;

const CallTraits *phone_call_traits(CallOutcome outcome);
/* Takes any letter case, and spaces or hyphens for the underscore. */
MUST_USE bool call_outcome_parse(const char *text, CallOutcome *outcome, GError **error);
/* `today` is the clinic's. */
MUST_USE bool phone_call_check(const PhoneCall *call, Instant today, GError **error);
/* Adds a copy, and drops the oldest beyond the limit. False if it only repeats the last. */
bool calls_add(GPtrArray *calls, const PhoneCall *call);
/* The newest overrules the rest, so that a slip is mended by another. NULL if there is none. */
const PhoneCall *calls_last(const GPtrArray *calls);
/* Why nothing may be sent to the patient at this number, or REASON_NONE. */
Reason calls_bar_texts(const GPtrArray *calls, const char *phone);
void phone_call_free(PhoneCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhoneCall, phone_call_free)
