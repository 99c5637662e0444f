/* Something that must stay done even if the database goes back to a backup. */
#pragma once

#include "common/base/json.h"
#include "common/crypto/crypto.h"
#include "processor/rules/replies/word_order.h"

#define JOURNAL_VERSION 2

typedef enum {
    JOURNAL_OPT_OUT,
    JOURNAL_OPT_IN,
    JOURNAL_FORGET,
    JOURNAL_REMOVE_TENANT,
    JOURNAL_ROW,
    /* Version 1 wrote these three, where version 2 writes a row. */
    JOURNAL_REVOKE_TOKEN,
    JOURNAL_REPLACE_CREDENTIALS,
    JOURNAL_REMOVE_PERSON,
    JOURNAL_KIND_COUNT,
} JournalKind;

/* It borrows its members, and each kind has only some of them. */
typedef struct {
    JournalKind kind;
    const char *tenant_id;
    const char *phone;
    const char *sender;
    const char *secret;     /* a token's hash, a person's id, or sealed credentials in base64 */
    GPtrArray *person_keys; /* a forgotten patient is known by keyed hashes alone */
    GPtrArray *appointment_ids;
    int64_t alias_key;       /* of an opt-out, as opt_outs_insert() takes it */
    GPtrArray *service_keys; /* under which it is filed, or from which it is lifted */
    WordTime word;           /* of a STOP or a START; otherwise zeroes */
    const char *row;         /* JSON, as journalled_rows.c writes it */
    Id id;                   /* of one that was opened */
    Json *source;            /* owned by one that was parsed, as its arrays are */
} JournalEntry;

GBytes *journal_entry_format(const JournalEntry *entry);
MUST_USE bool journal_entry_parse(GBytes *plain, JournalEntry *entry, GError **error);
void journal_entry_clear(JournalEntry *entry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JournalEntry, journal_entry_clear)

/* An entry as the broker keeps it. One with no id only marks how far the database has got. */
typedef struct {
    Id centre_id;
    int64_t generation; /* with the number, its place in order */
    int64_t number;
    Id id;
    GBytes *sealed;
    /* A long entry is cut into pieces, which share a random `copy`. */
    Id copy;
    int64_t offset;
    int64_t size; /* of all its pieces; 0 from version 1 */
} JournalRecord;

/* The bodies that carry it, each of which is within BROKER_BODY_LIMIT. */
GPtrArray *journal_record_format(const JournalRecord *record);
MUST_USE bool journal_record_parse(GBytes *body, JournalRecord *record, GError **error);
void journal_record_clear(JournalRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JournalRecord, journal_record_clear)
/* An array that clears its JournalRecords. */
GArray *journal_records_new(void);
/* The entries of these pieces, in order. A copy that lacks a piece is left out. */
GArray *journal_records_join(GArray *pieces);
