/* What each exclusion has matched in OpenMRS. Call these within a turn at the state. */
#pragma once

#include "plugin-agent/openmrs/exclusions.h"
#include "plugin-agent/state/state.h"

/* Gives each Exclusion what was last saved of it. */
void excluded_recall(State *state, GPtrArray *exclusions);
/* Forgets any other exclusion. Writes only if something differs from what is stored. */
void excluded_save(State *state, const GPtrArray *exclusions);
/* Those of the settings that the last read could not find, each as "setting = item". */
GPtrArray *excluded_list_unmatched(State *state);
