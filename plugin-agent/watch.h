/* One read of OpenMRS's clinical tables. Each event is committed with the note that it was raised.
 */
#pragma once

#include "plugin-agent/state/state.h"

MUST_USE bool watch_clinical_tables(State *state, bool orders_too, GError **error);
