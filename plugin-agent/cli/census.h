/* What `check` counts among the coming appointments. */
#pragma once

#include "plugin-agent/openmrs/snapshot.h"

#define CENSUS_MOST_NAMED 20

typedef struct {
    int64_t upcoming; /* those that would be sent */
    int64_t bookings; /* those of them that are no return date */
    int64_t with_phone;
    int64_t excluded;
    int64_t in_doubt;
    GPtrArray *uuids_in_doubt; /* the first CENSUS_MOST_NAMED */
    GHashTable *kinds_of_care; /* each service of a return date, to how many it has */
} Census;

/* Return dates that are off count among the kinds of care, and nowhere else. */
MUST_USE bool census_take(Census *census, Snapshot *snapshot, GError **error);
void census_clear(Census *census);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)
