/* Opens OpenMRS as the running agent reads it: with what its state and the centre's terms add. */
#pragma once

#include "plugin-agent/openmrs/snapshot.h"
#include "plugin-agent/state/state.h"

/*
 * The snapshot has matched its exclusions and watches visits. It gives return dates if they are
 * read, or will be once the centre has sent its terms. `state` may be NULL, and is not changed on
 * disk. Call this outside a turn at the state.
 */
Snapshot *reading_open(const AgentConfig *config, State *state, Instant now, GError **error);
/* The earliest start that the agent tells of, which the centre's terms may put back. */
Instant reading_earliest_start(const Snapshot *snapshot, Instant now);
