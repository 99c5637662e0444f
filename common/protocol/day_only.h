/* Which appointments have a day and no time. The agent and the centre must agree on that. */
#pragma once

#include "common/base/zone.h"
#include "common/protocol/facts.h"

/*
 * True if it is marked as all day, starts at midnight, or ends in the last minute of a day.
 * OpenMRS 3 stores an all-day visit that was booked at 16:47 as 16:47 to 23:59:59.
 */
bool day_only_applies(const Facts *facts, Zone *zone);
/* Whether the instant is the first of its day on that clock. */
bool day_only_is_midnight(Zone *zone, Instant instant);
/* The first instant of the next day. */
Instant day_only_end(Zone *zone, Instant instant);
