/* Events that an OpenMRS module or a person hands to the agent. */
#pragma once

#include "common/protocol/event.h"
#include "plugin-agent/state/state.h"

/* One of the two is set. */
typedef struct {
    Event *appointment;
    ClinicalEvent *clinical;
    GBytes *json; /* as it will be sent */
} Pushed;

/* Checks one event as the centre would. */
Pushed *intake_parse(const AgentConfig *config, GBytes *body, GError **error);
void pushed_free(Pushed *pushed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pushed, pushed_free)

/* Takes an array of Pushed. On return all of them are on disk, or none is. */
MUST_USE bool intake_store(State *state, const GPtrArray *events, GError **error);
