/*
 * Evidence of the zone in which OpenMRS stores times. No setting records it, but the appointments
 * module notes each start in UTC in its audit table, beside the local reading in the row itself.
 */
#pragma once

#include "common/base/zone.h"
#include "common/sql/sql.h"

typedef struct {
    Instant wall;
    Instant instant;
} ZoneSample;

/* Of the most recently edited appointments. Empty if there is no audit table. */
GArray *audit_read_samples(Sql *sql, GError **error);
/* Whether most samples fit the zone. Some never do, since SQL edits leave no audit row. */
bool audit_supports(const GArray *samples, Zone *zone);
/* The offset from UTC that most samples show. There must be one sample at least. */
Duration audit_usual_offset(const GArray *samples);
