/*
 * SQL for a stored time on the clinic's clock. OpenMRS may store another zone's times, and its
 * server seldom has the zone tables that CONVERT_TZ() needs.
 */
#pragma once

#include "plugin-agent/openmrs/layout.h"

/* Right for the half year up to `now`. Older times may be off by a clock change. */
char *local_time_of(const AgentConfig *config, const char *column, Instant now);
/* The same as a day's number, as TO_DAYS() counts them. */
char *local_day_of(const AgentConfig *config, const char *column, Instant now);
int64_t local_day_number(const AgentConfig *config, Instant instant);
/* A day's number as a fact holds it. NEVER for 0. */
Instant local_day_as_fact(int64_t number);
int64_t local_day_from_fact(Instant day);
Instant local_day_start(const AgentConfig *config, int64_t number);
/* Whether it is the time of day that this distribution gives to bookings that have none. */
bool local_time_is_made_up(const AgentConfig *config, const Layout *layout, Instant start);
/* Takes a row's next column, a stored time, as a day's number. It is 0 if there is no such time. */
int64_t local_day_take(SqlRows *rows, const AgentConfig *config);
