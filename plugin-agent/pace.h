/*
 * How often OpenMRS is read. Today's and coming appointments get 4% of its database's time and the
 * past days 1%, so that a long look back does not make a new booking wait.
 */
#pragma once

#include "plugin-agent/config.h"

/* The pause after a read of today and what is coming that took so long. */
Duration pace_after_read(const AgentConfig *config, Duration took);
/* For how long reads leave out the past days, after a look at them that took so long. */
Duration pace_after_look_back(const AgentConfig *config, Duration took);
/* The same for a look at every return date, and at the days for which missing patients are kept. */
Duration pace_after_far_look(const AgentConfig *config, Duration took);
