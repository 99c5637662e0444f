/*
 * One read of OpenMRS, compared with the agent's own copy. It follows no cursor, so late commits,
 * SQL edits and deletions are all seen. Each change and its event are committed together.
 */
#pragma once

#include "plugin-agent/state/state.h"

/* Staff mark an appointment Missed or Completed for some days afterwards. */
#define WATCHED_AFTER_START (7 * DAY)

/*
 * What a read that fails has committed stays valid; the next one does the rest. *found goes up
 * with each change, for other threads to see.
 */
MUST_USE bool capture_changes(State *state, _Atomic int64_t *found, GError **error);
