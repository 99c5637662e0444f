#include "common/protocol/status_group.h"

#include "common/base/text.h"

static const struct {
    const char *status;
    Standing standing;
} STATUSES[] = {
    {"Scheduled", STANDING_UPCOMING},  {"Requested", STANDING_REQUESTED},
    {"WaitList", STANDING_WAITLISTED}, {"Arrived", STANDING_ARRIVED},
    {"CheckedIn", STANDING_ARRIVED},   {"WALKIN", STANDING_ARRIVED},
    {"WAITING", STANDING_ARRIVED},     {"INCONSULTATION", STANDING_ARRIVED},
    {"Completed", STANDING_COMPLETED}, {"Missed", STANDING_MISSED},
    {"Cancelled", STANDING_CANCELLED}, {"CANCELLED_AND_NEEDS_RESCHEDULE", STANDING_CANCELLED},
};

Standing standing_of(const char *status)
{
    /* Only the older module's spelling is known to mean "upcoming". A fork has a "Rescheduled". */
    if (status == NULL || text_equal(status, "RESCHEDULED"))
        return STANDING_UPCOMING;
    for (size_t i = 0; i < G_N_ELEMENTS(STATUSES); i++)
        if (g_ascii_strcasecmp(STATUSES[i].status, status) == 0)
            return STATUSES[i].standing;
    return STANDING_UNFAMILIAR;
}

bool standing_is_closed(Standing standing)
{
    return standing == STANDING_COMPLETED || standing == STANDING_MISSED ||
           standing == STANDING_CANCELLED;
}
