#include "common/protocol/status_group.h"

#include "common/base/text.h"

static const struct {
    const char *status;
    StatusGroup group;
} STATUSES[] = {
    {"Scheduled", STATUS_UPCOMING},  {"Requested", STATUS_REQUESTED},
    {"WaitList", STATUS_WAITLISTED}, {"Arrived", STATUS_ARRIVED},
    {"CheckedIn", STATUS_ARRIVED},   {"WALKIN", STATUS_ARRIVED},
    {"WAITING", STATUS_ARRIVED},     {"INCONSULTATION", STATUS_ARRIVED},
    {"Completed", STATUS_COMPLETED}, {"Missed", STATUS_MISSED},
    {"Cancelled", STATUS_CANCELLED}, {"CANCELLED_AND_NEEDS_RESCHEDULE", STATUS_CANCELLED},
};

StatusGroup status_group_of(const char *status)
{
    /* Only the older module's spelling is known to mean "upcoming". A fork has a "Rescheduled". */
    if (status == NULL || text_equal(status, "RESCHEDULED"))
        return STATUS_UPCOMING;
    for (size_t i = 0; i < G_N_ELEMENTS(STATUSES); i++)
        if (g_ascii_strcasecmp(STATUSES[i].status, status) == 0)
            return STATUSES[i].group;
    return STATUS_UNFAMILIAR;
}

bool status_group_is_closed(StatusGroup group)
{
    return group == STATUS_COMPLETED || group == STATUS_MISSED || group == STATUS_CANCELLED;
}
