/*
 * Who is on a ward. A stay is a visit of an inpatient type, or one that has an admission. Staff
 * often leave a visit open, so a stay is taken to end after LONGEST_STAY_DAYS at the latest.
 */
#pragma once

#include "plugin-agent/openmrs/layout.h"

#define LONGEST_STAY_DAYS 30

/* No stay that reaches `since` has a lower id than *floor. */
MUST_USE bool wards_find_floor(const Layout *layout, const AgentConfig *config, Sql *sql,
                               Instant since, int64_t *floor, GError **error);
/* An expression: whether the patient `p` is on a ward now, or was on the day that `day` numbers. */
char *wards_hold_patient(const Layout *layout, const AgentConfig *config, const char *day,
                         int64_t floor, Instant now);
