/*
 * The database's side of the journal. An entry is committed with what it tells of, and is then
 * copied to the broker. Its id stays, which shows that this database has had it.
 */
#pragma once

#include "processor/queues/journal_entry.h"
#include "processor/store/store.h"

typedef struct {
    int64_t generation; /* goes up all the time, so a backup has a lower one than the broker */
    bool replay_wanted;
    bool restore_announced; /* `restored` has been run, so going back is no surprise */
} JournalPosition;

MUST_USE bool journal_lock_position(Store *store, JournalPosition *position, GError **error);
MUST_USE bool journal_save_position(Store *store, const JournalPosition *position, GError **error);

MUST_USE bool journal_add(Store *store, const JournalEntry *entry, GError **error);
/* A batch of JournalRecords, in order. They take the present generation, so that what was done
 * after a restore follows what the restore lost. */
GArray *journal_read_unpublished(Store *store, GError **error);
/* With `to_replay` their ids are dropped, so the replay does them again after the lost ones. */
MUST_USE bool journal_mark_published(Store *store, const GArray *records, bool to_replay,
                                     GError **error);

MUST_USE bool journal_open(const Store *store, const JournalRecord *record, JournalEntry *entry,
                           GError **error);
/* The set of the entries that this database has had. */
GHashTable *journal_read_ids(Store *store, GError **error);
MUST_USE bool journal_note_replayed(Store *store, const Id *id, GError **error);
/* Outside a transaction. One reader at a time, or each would get only some of the queue. */
MUST_USE bool journal_lock_replay(Store *store, GError **error);
void journal_unlock_replay(Store *store);
