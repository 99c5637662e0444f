/* All that the centre holds about one appointment, and how an event changes it. */
#pragma once

#include "common/protocol/event.h"
#include "processor/rules/appointment/addressee.h"
#include "processor/rules/attendance/verdict.h"
#include "processor/rules/message/announcement.h"
#include "processor/rules/message/free_text.h"
#include "processor/rules/message/message.h"
#include "processor/rules/patient/note.h"
#include "processor/rules/programme/service.h"
#include "processor/rules/tenant/tenant.h"

/* Stored by number. */
typedef enum {
    RETAIN_ALL = 0,
    RETAIN_SEND_RECORDS = 1, /* patient details are erased */
    RETAIN_VERSION = 2,      /* and so are its events and messages */
} RetentionStage;

/* Another visit of the same patient, at the same location, within a day. */
typedef struct {
    Id id;
    Instant start;
    bool is_on; /* otherwise the patient has been to it, or missed it */
} Companion;

typedef struct {
    Id id;
    const Tenant *tenant;
    const MessageRules *rules; /* its programme's, or else the tenant's */
    Placement placement;       /* follows from its service */
    char *uuid;
    Facts facts;
    Contact contact; /* follows from the facts */
    Addressees addressees;
    int64_t stated_by[FACT_COUNT]; /* the precedence of the event that each fact is from */
    int64_t precedence;            /* of the newest event; 0 before the first */
    int64_t agent_sequence;
    Instant heard_at;
    Instant booked_at; /* when it was given the day that it has */
    bool never_moved;  /* that is the first day that the centre has heard of */
    RetentionStage retention_stage;
    bool forgotten; /* its patient asked to be erased, for good */

    Instant given_away_at; /* if this is what a former patient keeps of a visit; or NEVER */
    bool is_replaced; /* by another of the same patient's; known only when it is read to be shown */
    bool opted_out;
    Instant cancel_start; /* the start that the patient has asked to cancel */
    Instant changed_at;   /* when its site moved it or called it off, unless that was undone */
    Instant start_before; /* and the start that it had until then */
    GPtrArray *messages;
    GPtrArray *answers;       /* the StaffAnswers that its messages carry */
    GArray *inherited;        /* copies of the messages of the appointment that it replaces */
    GArray *predecessors;     /* the Ids of that one, and of those before it */
    GArray *companions;       /* Companions */
    GPtrArray *announcements; /* among them, those that its messages carry */

    AttendanceVerdict verdict; /* as last judged */
    Evidence evidence;
    GPtrArray *notes;     /* all its patient's, oldest first */
    Instant typed_at;     /* when its site gave it a start that was past on arrival; or NEVER */
    Instant sought_until; /* when its follow-up ended, or will at the latest; or NEVER */
    /* Each of these is a start that it has had, so that moving it begins afresh. */
    Instant followed_start; /* follow-up was on before it fell due */
    Instant closed_start;   /* the clinic was paused on that day */
    Instant history_start;  /* a first sync brought it, already past */
    bool counted;           /* it is in the lasting attendance counts, or must stay out of them */
    bool untraced;          /* an earlier release took it for rebooked, so it gets no ladder */
    bool settled_by_call;   /* as last judged; this outlives the call and the details */

    bool changed; /* apart from its messages */
} Appointment;

typedef enum {
    EVENT_APPLIED,
    EVENT_OUTDATED,
} EventEffect;

Id appointment_id_of(const char *tenant_id, const char *uuid);
Appointment *appointment_new(const Tenant *tenant, const char *uuid);
void appointment_free(Appointment *appointment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Appointment, appointment_free)

/* Its sequence, or else its timestamp. One that is far ahead counts as its arrival. */
int64_t event_version(const Event *event, const Tenant *tenant, Instant arrived);
/* The same events give the same facts, in whatever order they come. */
EventEffect appointment_apply(Appointment *appointment, const Event *event, int64_t version,
                              Instant now);
void appointment_erase(Appointment *appointment);
/* Gives it the rules of its service's programme. `seen` is as for service_place(). */
void appointment_place(Appointment *appointment, const GPtrArray *seen);
/* A keyed hash, so that nobody can foresee a patient's arm. */
typedef uint64_t TrialHash(const void *key, const char *trial, const char *person);
/* Once it is placed, gives it its patient's arm of any trial that takes it in. */
void appointment_assign(Appointment *appointment, TrialHash *hash, const void *key);
/* Adds a copy of a message of an appointment that it replaces. */
void appointment_inherit(Appointment *appointment, Message message);
/* After setting the facts in any other way. */
void appointment_read_contact(Appointment *appointment);

EventType appointment_last_event(const Appointment *appointment);
bool appointment_is_excluded(const Appointment *appointment);
Instant appointment_start(const Appointment *appointment);
/* Empty if it replaces none. */
Id appointment_replaced_id(const Appointment *appointment);
/* When its retention period begins. */
Instant appointment_last_needed(const Appointment *appointment);
/* What it adds to its site's tally, or 0. */
int64_t appointment_tally_term(const Appointment *appointment);
/* Those that it has inherited, and then its own; borrowed. */
GPtrArray *appointment_all_messages(const Appointment *appointment);
Message *appointment_find_message(const Appointment *appointment, const Id *id);
/* The one that the message carries. NULL for another kind, or once it is erased. */
const Announcement *appointment_announcement(const Appointment *appointment,
                                             const Message *message);
/* The same for a text that staff typed. */
const StaffAnswer *appointment_answer(const Appointment *appointment, const Message *message);
/* The same for all the visits of one patient of one tenant, as far as that can be told. */
char *appointment_patient_identity(const Appointment *appointment);
bool appointment_is_call_only(const Appointment *appointment);
/* The newest message that told of this appointment or the one it replaces, and that went to the
 * present patient at their present address; or NULL. */
const Message *appointment_last_reached(const Appointment *appointment);
/* Whether the message is for its present patient, at their present address. */
bool appointment_addresses(const Appointment *appointment, const Message *message);
/* A reminder of either that a trial has kept from the patient, or NULL. */
const Message *appointment_withheld(const Appointment *appointment, Instant now);
