#include "plugin-agent/openmrs/seen.h"

#include "common/protocol/event.h"
#include "common/protocol/status_group.h"

SeenAppointment *seen_appointment_new_voided(const char *uuid)
{
    SeenAppointment *seen = g_new0(SeenAppointment, 1);
    seen->uuid = g_strdup(uuid);
    seen->voided = true;
    return seen;
}

void seen_appointment_free(SeenAppointment *seen)
{
    if (seen == NULL)
        return;
    g_free(seen->uuid);
    facts_clear(&seen->facts);
    g_free(seen);
}

void seen_appointment_exclude(SeenAppointment *seen, const char *setting)
{
    if (setting == NULL)
        return;
    seen->voided = true;
    seen->excluded_by = setting;
    seen->excluded_start = seen->facts.start.at;
    facts_clear(&seen->facts);
    seen->facts.status = g_strdup(EXCLUDED_STATUS);
}

bool seen_appointment_matters_since(const SeenAppointment *seen, Instant since)
{
    if (seen->voided)
        return false;
    if (seen->facts.start.at == NEVER)
        return !status_group_is_closed(status_group_of(seen->facts.status));
    return seen->facts.start.at >= since;
}
