/* The database has gone back, so what the broker's journal has and it lacks is done again. */
#pragma once

#include "processor/store/store.h"

/* Outside a transaction, with journal_lock_replay(). The journal stays on the broker, for a later
 * restore. */
MUST_USE bool replay_journal(Store *store, int64_t *replayed, GError **error);
