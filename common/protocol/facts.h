/* The state of one appointment, which events carry and the centre keeps. */
#pragma once

#include "common/base/json.h"

#define UUID_LIMIT 64
#define STATUS_LIMIT 64
#define MERGED_LIMIT 20
#define ENCOUNTER_TYPE_LIMIT 50
/* A site sends a guardian's number only for a child who is younger than this. */
#define ADULT_AGE 18

/* The kinds of appointment that are not an ordinary booking. */
#define WALK_IN "WalkIn"
#define VIRTUAL "Virtual"
#define RETURN_DATE "ReturnDate"

typedef enum {
    ANSWER_UNSTATED,
    ANSWER_YES,
    ANSWER_NO,
} Answer;

typedef enum {
    PATIENT_UNSTATED,
    PATIENT_ACTIVE,
    PATIENT_DECEASED,
    PATIENT_VOIDED,
} PatientState;

/* What is known of an appointment. It owns its text, and NULL or zero means absent. */
typedef struct {
    char *patient_uuid;
    char *patient_name;
    char *phone;
    WrittenTime start;
    WrittenTime end;
    char *service;
    char *status;
    char *replaces_uuid;
    char *patient_identifier;
    char *location;
    char *instructions;
    char *alternate_phone;
    char *email;
    char *language;
    Answer consent;
    PatientState patient_state;
    char *service_uuid;
    bool watched; /* its source looks for the patient's visits, so that finding none tells something
                   */
    /* These two are days: their midnight on the site's clock, counted as if that were UTC. */
    Instant came_on;   /* the first visit that counts for it */
    Instant exited_on; /* a transfer or an exit from care, since it was booked */
    Answer call_only;  /* the patient is to be rung, and never texted */
    char *channel;     /* that the patient prefers, as the site wrote it */
    /* The uuids of the records that were merged into the patient's. Never empty: NULL for none. */
    GPtrArray *merged_uuids;
    char *kind;        /* WALK_IN, VIRTUAL or RETURN_DATE */
    bool all_day;      /* its time of day means nothing */
    char *video_link;  /* of a virtual one */
    Instant booked_on; /* the day on which the site booked it */
    /* Read this list with facts_came_for(). It is there only beside `came_on`. */
    GPtrArray *came_for;
    bool on_ward;       /* the patient is an inpatient now, or was on its day */
    bool time_in_doubt; /* OpenMRS saved it in another time zone than the site's settings name */
    char *guardian_phone;
    char *child_age; /* in whole years on its day; given only with a guardian's phone */
    char *supporter_phone;
} Facts;

/* Facts are numbered in the order above, so that they can be merged one by one. */
#define FACT_COUNT 33
typedef int64_t FactSet;
#define ALL_FACTS (((FactSet)1 << FACT_COUNT) - 1)
/* Those that existing OpenMRS plugins know: the first seven. A service's uuid goes with its name.
 */
#define PLUGIN_FACTS ((FactSet)((1 << 7) - 1) | 1 << 16)

const char *fact_name(int fact);
FactSet facts_present(const Facts *facts);
/* Whether the patient's record has this uuid, or one that was merged into it has. */
bool facts_have_record(const Facts *facts, const char *patient_uuid);
bool facts_kind_is(const Facts *facts, const char *kind);
/*
 * Whether the site has looked for encounters of this type, as the centre's terms spell it. If so,
 * *day is that of the first one that counts for the appointment, or NEVER.
 */
bool facts_came_for(const Facts *facts, const char *encounter_type, Instant *day);
/* Whether there is a type that it has looked for, and found no encounter of. */
bool facts_lack_a_kind_of_visit(const Facts *facts);
void facts_add_came_for(Facts *facts, const char *encounter_type, Instant day);
/* -1 if it is not given. */
int facts_child_age(const Facts *facts);
void facts_copy_one(Facts *to, const Facts *from, int fact);
MUST_USE bool facts_from_json(Facts *facts, const Json *object, GError **error);
void facts_to_json(const Facts *facts, Json *object);
/* Changes when any fact does. Agents store it, so a later release's fact counts only if present. */
int64_t facts_fingerprint(const Facts *facts);
/* Drops all that tells who the patient is or why they come. */
void facts_erase_personal(Facts *facts);
void facts_clear(Facts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Facts, facts_clear)

/* Real uuids are not always well formed, so this checks length and control characters only. */
MUST_USE bool uuid_check(const char *name, const char *uuid, GError **error);
