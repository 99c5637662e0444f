/* The kinds of note, and all that the rules ask about a kind. */
#pragma once

#include "processor/rules/message/message.h"

/* How long a call keeps its patient off the overdue list. */
typedef enum {
    HIDES_NOT,
    HIDES_TODAY,
    HIDES_UNTIL_DAY,     /* the day that it gives, or else for a week */
    HIDES_UNTIL_PROMISE, /* until the paper should be in for the day that it must give */
    HIDES_FOR_GOOD,      /* and the visit needs no more following up */
} Hiding;

/* Which of the patient's visits get no texts. */
typedef enum {
    BARS_EVERY_VISIT,
    BARS_THE_NUMBER, /* those that have the number that was rung */
    BARS_BOOKED_SO_FAR,
} BarScope;

typedef struct {
    const char *name; /* stored */
    const char *words;
    bool is_call;
    bool tells; /* the caller has told the patient how the visit stands */
    bool may_bring_back;
    Hiding hides;
    Reason bars_texts; /* A note that has this stands until a person takes it back. */
    BarScope bars;
} NoteKind;

/* It ends with an empty one. Where several notes bar texts, the first kind says why, so calls come
 * first. */
extern const NoteKind NOTE_KINDS[];

/* NULL if there is none. */
const NoteKind *note_kind_named(const char *name);
/* Reads the outcome of a call, in any letter case, and with spaces or hyphens for the underscore.
 */
const NoteKind *note_kind_parse_outcome(const char *text, GError **error);
/* The names of the outcomes, or of just those that bar texts, as a list for people. */
char *note_kind_outcomes(bool only_barring);
