/* What a read finds out about the site itself, for the log, `status` and the heartbeat. */
#pragma once

#include "plugin-agent/openmrs/snapshot.h"
#include "plugin-agent/state/metadata.h"

/* Puts them in `metadata`, and logs any trouble that it did not have yet. */
void findings_note(const Snapshot *snapshot, int64_t times_in_doubt, Metadata *metadata);
/*
 * Stores what the exclusions match. Call it before any appointment is read, so that no rename comes
 * between. It fails if one matches nothing and the state folder has never seen a whole read.
 */
MUST_USE bool findings_follow_exclusions(State *state, const Snapshot *snapshot, bool has_synced,
                                         GError **error);
