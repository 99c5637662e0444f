/* Events that an OpenMRS module or a person hands to the agent. */
#pragma once

#include "common/event.h"
#include "plugin-agent/state/state.h"

/* Checks one event as the centre would. */
Event *intake_parse(const AgentConfig *config, GBytes *body, GError **error);
/* On return all of them are on disk, or none is. */
MUST_USE bool intake_store(State *state, const GPtrArray *events, GError **error);
