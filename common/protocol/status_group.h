/* What OpenMRS's status words mean for a reminder, in either appointments module. */
#pragma once

#include <stdbool.h>

typedef enum {
    STATUS_UPCOMING,
    STATUS_REQUESTED,
    STATUS_WAITLISTED,
    STATUS_ARRIVED,
    STATUS_COMPLETED,
    STATUS_MISSED,
    STATUS_CANCELLED,
    STATUS_UNFAMILIAR,
} StatusGroup;

/* No status at all counts as upcoming. */
StatusGroup status_group_of(const char *status);
/* Whether nothing more is expected to happen. */
bool status_group_is_closed(StatusGroup group);
