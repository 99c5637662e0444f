#include "processor/rules/appointment/audience.h"

#include "common/base/text.h"
#include "processor/rules/programme/mapping.h"
#include "processor/rules/programme/privacy.h"

bool audience_includes(const Announcement *announcement, const Appointment *appointment)
{
    Instant start = appointment_start(appointment);
    if (start == NEVER ||
        calendar_wall_midnight(appointment->tenant->zone, start) != announcement->day)
        return false;
    /* A stranger may read the phone, so a private programme is never written to in passing. */
    if (announcement->service == NULL)
        return !privacy_applies(appointment->tenant, appointment->placement);
    g_autofree char *named = mapping_fold(announcement->service);
    g_autofree char *service = mapping_fold(appointment->facts.service);
    return text_equal(named, service);
}

char *audience_recipient(const Appointment *appointment)
{
    const char *address = message_rules_address(appointment->rules, &appointment->contact);
    if (address == NULL || !appointment->contact.is_guardian)
        return g_strdup(address);
    g_autofree char *child = appointment_patient_identity(appointment);
    return g_strjoin("\n", address, child, NULL);
}
