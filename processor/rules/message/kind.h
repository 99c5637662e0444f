/* The kinds of message, and all that the rules ask about a kind. */
#pragma once

#include <stdbool.h>

typedef enum {
    KIND_REMINDER,
    KIND_CHANGED,
    KIND_CANCELLED,
    KIND_CONFIRMATION,
    KIND_MISSED,
    KIND_REPLY, /* an automatic answer: help, or what to do about a declined return date */
    KIND_ANNOUNCEMENT,
    KIND_STAFF, /* an answer that staff typed */
    KIND_COUNT,
} MessageKind;

/* What a patient who has the message knows of their appointment. */
typedef enum {
    TELLS_NOTHING,
    TELLS_TIME,
    TELLS_IT_IS_OFF,
    TELLS_DAY_IS_CLOSED,
} Tells;

typedef struct {
    const char *name; /* stored, and the key of its text */
    Tells tells;
    bool lasts_until_start;
    bool is_answer;    /* to what the patient has just written, so it waits for nothing */
    bool is_free_text; /* a person wrote it, so it has no template */
    bool goes_in_pause;
    const char *says_more; /* the key of the sentence by which it speaks for a series; or NULL */
} KindTraits;

const KindTraits *kind_traits(MessageKind kind);
const char *kind_name(MessageKind kind);
/* -1 for a name that it does not know. */
int kind_from_name(const char *name);
/* NULL for TELLS_NOTHING, which is also what an unknown name gives. */
const char *tells_name(Tells tells);
Tells tells_from_name(const char *name);
