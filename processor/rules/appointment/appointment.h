/* All that the centre holds about one appointment, and how an event changes it. */
#pragma once

#include "common/protocol/event.h"
#include "processor/rules/contact/contact.h"
#include "processor/rules/message/message.h"
#include "processor/rules/tenant/tenant.h"

typedef enum {
    KEEPING_ALL,
    KEEPING_SEND_RECORDS, /* patient details are erased */
    KEEPING_VERSION,      /* and so are its events and messages */
} Keeping;

typedef struct {
    Id id;
    const Tenant *tenant;
    char *uuid;
    Facts facts;
    Contact contact;               /* follows from the facts */
    int64_t stated_by[FACT_COUNT]; /* the precedence of the event that each fact is from */
    int64_t precedence;            /* of the newest event; 0 before the first */
    int64_t agent_sequence;
    Instant heard_at;
    Keeping keeping;
    bool forgotten; /* its patient asked to be erased, for good */

    bool opted_out;
    Instant cancel_start; /* the start that the patient has asked to cancel */
    GPtrArray *messages;
    GArray *inherited; /* copies of the messages of the appointment that it replaces */
    bool changed;      /* apart from its messages */
} Record;

typedef enum {
    EVENT_APPLIED,
    EVENT_OUTDATED,
} EventEffect;

Id record_id(const char *tenant_id, const char *uuid);
Record *record_new(const Tenant *tenant, const char *uuid);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Its sequence, or else its timestamp. One that is far ahead counts as its arrival. */
int64_t event_version(const Event *event, const Tenant *tenant, Instant arrived);
/* The same events give the same facts, in whatever order they come. */
EventEffect record_apply(Record *record, const Event *event, int64_t version, Instant now);
void record_erase(Record *record);
/* After setting the facts in any other way. */
void record_read_contact(Record *record);

EventType record_last_event(const Record *record);
Instant record_start(const Record *record);
/* When its retention period begins. */
Instant record_last_needed(const Record *record);
/* What it adds to its site's tally, or 0. */
int64_t record_tally_term(const Record *record);
Message *record_find_message(const Record *record, const Id *id);
/* The newest message that told the patient of this appointment or the one it replaces, or NULL. */
const Message *record_last_told(const Record *record);
