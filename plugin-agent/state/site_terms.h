/* The last terms that the centre sent. Call these within a turn at the state. */
#pragma once

#include "common/protocol/terms.h"
#include "plugin-agent/state/state.h"

/* False if there are none. */
bool site_terms_read(State *state, Terms *terms);
/* Their id, or NO_TERMS. */
Id site_terms_id(State *state);
/* The next read then looks at all the days that they may bear on. */
void site_terms_save(State *state, const Terms *terms);
