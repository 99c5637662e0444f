/*
 * The site's whole state as a sync file. The outbox is not emptied by it, so each file has all that
 * the one before had, and a lost one loses nothing.
 */
#pragma once

#include "plugin-agent/state/state.h"

/* Where export_write() puts it, in the state folder. */
char *export_path(const AgentConfig *config);
/* No other thread may read OpenMRS or remove from the outbox meanwhile. `found` is capture.h's. */
MUST_USE bool export_write(State *state, _Atomic int64_t *found, GError **error);
