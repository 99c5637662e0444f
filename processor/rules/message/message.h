/* One thing to tell one patient, and how far that has got. */
#pragma once

#include "common/base/instant.h"
#include "common/crypto/crypto.h"
#include "processor/rules/message/kind.h"

typedef enum {
    STATE_SCHEDULED,
    STATE_QUEUED,
    STATE_SENDING,
    STATE_SENT,
    STATE_DELIVERED,
    STATE_FAILED,
    STATE_UNKNOWN,
    STATE_SKIPPED,
    STATE_COUNT,
} MessageState;

typedef enum {
    REASON_NONE,
    REASON_CANCELLED,
    REASON_CANCEL_REQUESTED,
    REASON_VOIDED,
    REASON_EXCLUDED,
    REASON_GIVEN_AWAY,
    REASON_RESCHEDULED,
    REASON_RULES_CHANGED,
    REASON_SUPERSEDED,
    REASON_COMBINED,
    REASON_WITHDRAWN,
    REASON_REOPENED,
    REASON_NOT_ADDRESSED,
    REASON_STARTED,
    REASON_EXPIRED,
    REASON_UNDATED,
    REASON_CHECKED_IN,
    REASON_COMPLETED,
    REASON_MISSED,
    REASON_NOT_CONFIRMED,
    REASON_UNFAMILIAR_STATUS,
    REASON_NO_PHONE,
    REASON_INVALID_PHONE,
    REASON_NO_EMAIL,
    REASON_DECEASED,
    REASON_PATIENT_VOIDED,
    REASON_NO_CONSENT,
    REASON_OPTED_OUT,
    REASON_ERASED,
    REASON_QUIET_HOURS,
    REASON_PAUSED,
    REASON_SITE_SILENT,
    REASON_OVER_BUDGET,
    REASON_PROVIDER_UNAVAILABLE,
    REASON_REFUSED,
    REASON_UNDELIVERED,
    REASON_ATTEMPTS_EXHAUSTED,
    REASON_NO_ANSWER,
    REASON_WORKER_DIED,
    REASON_RESTORED,
    REASON_SHARED_PHONE,
    REASON_LANDLINE,
    REASON_SILENT_PROGRAMME,
    REASON_UNMAPPED_SERVICE,
    REASON_UNREAD_EVENTS,
    REASON_SITE_CATCHING_UP,
    REASON_TWO_AGENTS,
    REASON_MASS_CHANGE,
    REASON_CLOCK,
    REASON_RESTORE,
    REASON_BROKER_UNREACHABLE,
    REASON_CAME,
    REASON_REBOOKED,
    REASON_EXITED,
    REASON_SETTLED_BY_CALL,
    REASON_WRONG_NUMBER,
    REASON_NO_EVIDENCE,
    REASON_SITE_NOT_READ,
    REASON_NOT_WATCHED,
    REASON_ONE_LADDER,
    REASON_SILENT_ARM,
    REASON_READDRESSED,
    REASON_LATE,
    REASON_CALL_ONLY,
    REASON_NO_WHATSAPP_CONSENT,
    REASON_NOT_ON_WHATSAPP,
    REASON_NO_TEMPLATE,
    REASON_LIKELY_DUPLICATE,
    REASON_TIME_IN_DOUBT,
    REASON_WALK_IN,
    REASON_ON_WARD,
    REASON_STILL_RUNNING,
    REASON_COUNT,
} Reason;

/* What follows from a reason. Its row in message.c has any number of these. */
typedef enum {
    CLASS_NO_VISIT = 1 << 0,           /* nobody was due, so the visit counts for nothing */
    CLASS_ARRIVED = 1 << 1,            /* the visit's own status says that the patient came */
    CLASS_TAKES_NO_TEXTS = 1 << 2,     /* no text reaches the patient, but staff may ring them */
    CLASS_NOT_SOUGHT = 1 << 3,         /* nobody looks for the patient after a missed visit */
    CLASS_GAVE_WAY = 1 << 4,           /* another message says the same */
    CLASS_STILL_TRUE = 1 << 5,         /* a copy that waits at a gateway does no harm */
    CLASS_FOUND_WHEN_SENDING = 1 << 6, /* a worker finds it, and planning cannot */
    CLASS_UNREACHED = 1 << 7,          /* the message was wanted, and never went */
    CLASS_PERSONAL = 1 << 8,           /* it is erased with the patient's details */
    CLASS_WANTS_NO_TEXTS = 1 << 9,     /* the patient has said so */
} ReasonClass;

/* Stored by number. */
typedef enum {
    DEAD_LETTER_NONE = 0,
    DEAD_LETTER_TO_PUBLISH = 1,
    DEAD_LETTER_PUBLISHED = 2,
} DeadLetter;

/* The later visits of a series, for which a notice also speaks. */
typedef struct {
    int64_t count;
    Instant last;
} More;

/* A plain value: its names are interned, so it can be copied and compared. */
typedef struct {
    Id id;
    MessageKind kind;
    Instant start;    /* that it speaks of; the day's midnight for a clinic that books by the day */
    Instant wall;     /* the appointment's start on the clinic's clock, when it was last planned */
    bool says_remote; /* that the visit is by phone or video, likewise */
    Duration offset;  /* before the start for a reminder, and after it for a step of a ladder */
    Id announcement_id; /* empty for other kinds */
    int64_t addressee;  /* its number among the appointment's Addressees */
    bool went_astray;   /* to a number that was corrected before addressees were kept */
    MessageState state;
    Reason reason;      /* for failed, unknown and skipped */
    Reason waiting_for; /* for scheduled; it becomes the reason if time runs out */

    Instant ready_at;   /* when it would go if nothing stood in the way */
    Instant due_at;     /* the same after quiet hours and pauses */
    Instant not_before; /* after an attempt, or a provider's refusal to take one */
    /* Scheduled: when to queue it. Queued: since when. Sending: its deadline. Sent or unknown: when
     * to ask its gateway about it, or NEVER. */
    Instant wake_at;
    Instant expires_at;

    int64_t attempts;
    Instant attempted_at;
    const char *provider;  /* of the last attempt */
    const char *route;     /* the first provider that is still worth trying; NULL for the first */
    const char *parked_on; /* the list of providers of which one must reopen for it; or NULL */
    int64_t tries;         /* counted against that provider */
    Instant refused_at;    /* by that provider, for a cause that may be its own */
    int64_t claim;         /* names the worker's job that began the attempt */
    int64_t group;         /* shared by messages of which the patient needs only one */
    DeadLetter dead_letter;
    bool maybe_sent;    /* an idempotent provider may have it already */
    bool is_recallable; /* its gateway takes messages back, and has not said that this one left */
    bool is_recalled;   /* it is out of date, and its gateway is being asked to take it back */
    bool by_hand;       /* a person has asked for it, so no hold stops it */
    Reason despite;     /* the doubt in spite of which it went, as last known */
    More more;          /* not stored: each attempt works it out */
} Message;

const char *state_name(MessageState state);
/* NULL for REASON_NONE. */
const char *reason_name(Reason reason);
const char *reason_in_words(Reason reason);
/* -1 for a name that it does not know. */
int state_from_name(const char *name);
Reason reason_from_name(const char *name);
bool reason_is(Reason reason, ReasonClass reason_class);
/* The borrowed names of all the reasons in the class, for a query. */
GPtrArray *reason_names(ReasonClass reason_class);

/* Surely not sent so far, and so still free to be planned. */
bool message_is_open(const Message *message);
bool message_is_waiting(const Message *message);
/* The patient has it, or may have. */
bool message_was_told(const Message *message);

/* The confirmation of a series covers it, and may not have named its day. */
bool message_is_implied(const Message *message);
/* Whether it would have gone by now, but for the patient's arm of a trial. That is final. */
bool message_was_withheld(const Message *message, Instant now);
Tells message_tells(const Message *message);

void message_end(Message *message, MessageState state, Reason reason);
/* Ends as unknown a message that may have gone in the time that a restore has lost. */
void message_end_restored(Message *message, Instant restored_at);
/* Ends an open message unsent. */
void message_skip(Message *message, Reason reason);
/* Puts it back among the scheduled ones, for a later plan to time. */
void message_defer(Message *message, Reason waiting_for, Instant not_before);

/* The same with no wait of its own, so that it goes as soon as it is found to be free. */
void message_hold(Message *message, Reason waiting_for, Instant look_again_at);
/* The same, but the scheduler wakes it sooner if one of those providers reopens. */
void message_park(Message *message, const char *providers, Instant look_again_at);
