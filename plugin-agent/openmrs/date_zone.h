/*
 * Evidence of the storage zone in return dates. Most forms store a date as 00:00, which is the same
 * day in any zone. Some store the clinic's midnight, which a server in UTC shows as 21:00 the day
 * before in Kampala.
 */
#pragma once

#include "plugin-agent/openmrs/layout.h"

typedef struct {
    guint count;   /* of the newest return dates that were looked at */
    GArray *timed; /* the wall times of those that are not at 00:00 */
} DateSamples;

MUST_USE bool date_samples_read(DateSamples *samples, Sql *sql, const Layout *layout,
                                GError **error);
/* Whether most of the timed ones are the clinic's midnight, if they are stored in `zone`. */
bool date_samples_support(const DateSamples *samples, Zone *zone, Zone *clinic_zone);
void date_samples_clear(DateSamples *samples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DateSamples, date_samples_clear)
