/*
 * The broker is the witness of how far the database has got. Each turn takes the mark that the last
 * one left, raises the database's generation, and leaves that as the new mark. A mark is always of
 * a committed generation, so a higher one than the database's means that the database has gone
 * back.
 */
#pragma once

#include "processor/store/store.h"

typedef struct {
    int empty_turns; /* in a row, that found no mark */
    bool has_turned;
    int64_t replayed; /* entries, in all */
} JournalKeeper;

/* One turn, outside a transaction. It also copies new entries to the broker. */
MUST_USE bool keep_journal(Store *store, Broker *broker, JournalKeeper *keeper, GError **error);
/* One turn on a connection of its own, for a command. */
MUST_USE bool keep_journal_once(Store *store, JournalKeeper *keeper, GError **error);
