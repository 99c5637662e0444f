/* One row of an opt-out is added or lifted, as a JournalEntry describes it. Nothing is planned. */
#pragma once

#include "processor/queues/journal_entry.h"
#include "processor/store/access/hidden.h"

/* Files it under the patients of its tenant who have the number, and makes the change. A service
 * that is hidden from whoever asks is left out, and its staff are told. */
MUST_USE bool opt_out_change_add(Store *store, JournalEntry entry, const Hidden *hidden,
                                 GError **error);
/* Makes the change as it stands, and journals it. */
MUST_USE bool opt_out_change_make(Store *store, const JournalEntry *entry, GError **error);
MUST_USE bool opt_out_change_replay(Store *store, const JournalEntry *entry, GError **error);
