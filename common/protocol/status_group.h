/* What OpenMRS's status words mean for a reminder, in either appointments module. */
#pragma once

#include <stdbool.h>

typedef enum {
    STANDING_UPCOMING,
    STANDING_REQUESTED,
    STANDING_WAITLISTED,
    STANDING_ARRIVED,
    STANDING_COMPLETED,
    STANDING_MISSED,
    STANDING_CANCELLED,
    STANDING_UNFAMILIAR,
} Standing;

/* No status at all counts as upcoming. */
Standing standing_of(const char *status);
/* Whether nothing more is expected to happen. */
bool standing_is_closed(Standing standing);
