#include "plugin-agent/openmrs/twin_rule.h"

static bool is_firm(StatusGroup status)
{
    return status == STATUS_UPCOMING || status == STATUS_ARRIVED || status == STATUS_COMPLETED ||
           status == STATUS_MISSED;
}

/* A request is never reminded, and a booking that the form has overtaken would be wrongly. */
static bool gives_way(const TwinEvidence *booking, const FormDate *date)
{
    bool is_on_its_day = booking->day == date->due_on;
    if (booking->status == STATUS_REQUESTED)
        return is_on_its_day || booking->is_on_former_day;
    return booking->status == STATUS_UPCOMING &&
           (is_on_its_day ? date->fate == FATE_KEPT_EARLY : booking->is_on_former_day);
}

Twinship twin_rule(const TwinEvidence *booking, const FormDate *date)
{
    if (booking->day != 0 && booking->day <= date->written_on)
        return TWIN_NONE;
    bool is_on_its_day = booking->day == date->due_on;
    if (is_on_its_day && booking->is_excluded)
        return TWIN_SAME_TRIP;
    if (!booking->is_same_care)
        return is_on_its_day && is_firm(booking->status) ? TWIN_SAME_TRIP : TWIN_NONE;
    if (gives_way(booking, date) && !booking->is_excluded)
        return TWIN_DATE_STANDS;
    if (is_on_its_day && is_firm(booking->status))
        return TWIN_BOOKING_STANDS;
    /* A clerk has cancelled or moved the visit, and nobody edits the form for that. */
    bool was_changed = (is_on_its_day || booking->was_on_its_day) && !booking->changed_before_form;
    return was_changed && (is_firm(booking->status) || booking->status == STATUS_CANCELLED)
               ? TWIN_BOOKING_STANDS
               : TWIN_NONE;
}
