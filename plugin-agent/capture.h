/*
 * One read of OpenMRS, compared with the agent's own copy. It follows no cursor, so late commits,
 * SQL edits and deletions are all seen. Each change and its event are committed together.
 */
#pragma once

#include "plugin-agent/state/state.h"

/*
 * It reads today and what is coming, and then the past days if a look back is due. What a read that
 * fails has committed stays valid; the next one does the rest. *found goes up with each change, for
 * other threads to see. *paced_apart is how long a look back took that had a pause of its own.
 */
MUST_USE bool capture_changes(State *state, _Atomic int64_t *found, Duration *paced_apart,
                              GError **error);
