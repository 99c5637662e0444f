/*
 * The appointments module notes a booking's times in UTC whenever it saves one. The row itself has
 * them in the zone that OpenMRS was running in, so the two show when that zone has changed.
 */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/layout.h"
#include "plugin-agent/openmrs/memory.h"

/* These two give an expression about the booking `a`, which is NULL without an audit table. */
char *noted_times_all_starts(const Layout *layout);
char *noted_times_newest(const Layout *layout);

/* Takes the value of the first. `day` is a day's number on the clinic's clock. */
bool noted_times_include_day(const char *starts, const AgentConfig *config, int64_t day);
/*
 * Takes the value of the second, and sets `time_in_doubt`. The result is what to remember of a note
 * that agrees, or 0. A booking that stops agreeing with the same note was edited in SQL.
 */
int64_t noted_times_judge(const char *newest, const AgentConfig *config, Memory memory,
                          const char *uuid, Facts *facts);
