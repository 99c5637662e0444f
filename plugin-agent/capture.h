/*
 * One read of OpenMRS, compared with the agent's own copy. It follows no cursor, so late commits,
 * SQL edits and deletions are all seen. Each change and its event are committed together.
 */
#pragma once

#include "plugin-agent/state/state.h"

/* What a read that fails has committed stays valid; the next one does the rest. */
MUST_USE bool capture_changes(State *state, GError **error);
