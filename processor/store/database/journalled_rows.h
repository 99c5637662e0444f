/*
 * What a person entered is journalled as whole rows, by the `key` and `entered` columns that
 * tables.c gives. Replaying a row puts it back as it then was, or deletes it.
 */
#pragma once

#include "processor/store/store.h"

/* Call this after saving them. It journals each row for which `where` holds, with its one value. */
MUST_USE bool journal_rows(Store *store, const char *table, const char *where, Value value,
                           GError **error);
/* Deletes such rows, and journals that. */
MUST_USE bool journal_delete_rows(Store *store, const char *table, const char *where, Value value,
                                  GError **error);
/* Within STORE_RECONFIGURE(). `row` is that of a JournalEntry. */
MUST_USE bool journal_replay_row(Store *store, const char *row, GError **error);
