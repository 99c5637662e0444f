/* The marks on the broker, which show whether the database has gone back to a backup. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    int64_t generation; /* the highest of this centre's; 0 if there is none */
    uint64_t last_tag;
} JournalMarks;

/* They go back to the queue when the connection closes, unless they are acknowledged. */
MUST_USE bool journal_marks_fetch(const Store *store, Broker *broker, JournalMarks *marks,
                                  GError **error);
/* Whether the journal has yet to be replayed. A broker that cannot be reached shows nothing. */
MUST_USE bool journal_marks_show_restore(Store *store, bool *is_behind, GError **error);
/* ERROR_UNAVAILABLE until it has been, since access and privacy may be those of the backup. */
MUST_USE bool journal_marks_check(Store *store, GError **error);
