#include "processor/rules/appointment/former_patient.h"

#include "common/base/text.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/plan/timing.h"

#include <string.h>

#define PREFIX "former-"

char *former_patient_prefix(const Appointment *visit)
{
    return g_strdup_printf(PREFIX "%s-", visit->id.text);
}

static char *uuid_for(const Appointment *visit)
{
    g_autofree char *prefix = former_patient_prefix(visit);
    g_autofree char *both = g_strconcat(prefix, visit->facts.patient_uuid, NULL);
    return g_strdup_printf("%s%.16s", prefix, digest_id(crypto_hash(both, strlen(both))).text);
}

Id former_patient_id(const Appointment *visit)
{
    if (visit->facts.patient_uuid == NULL)
        return (Id){0};
    g_autofree char *uuid = uuid_for(visit);
    return appointment_id_of(visit->tenant->id, uuid);
}

Id former_patient_visit_id(const Appointment *kept)
{
    Id id;
    g_strlcpy(id.text, kept->uuid + strlen(PREFIX), sizeof id.text);
    return id;
}

bool former_patient_is_at_stake(const Appointment *visit, const Event *event)
{
    const char *present = visit->facts.patient_uuid;
    const char *named = event->facts.patient_uuid;
    return present != NULL && named != NULL && !text_equal(present, named);
}

void former_patient_copy(Appointment *to, const Appointment *kept)
{
    for (int fact = 0; fact < FACT_COUNT; fact++)
        facts_copy_one(&to->facts, &kept->facts, fact);
    appointment_read_contact(to);
    to->precedence = kept->precedence;
    to->heard_at = kept->heard_at;
    to->booked_at = kept->booked_at;
    to->given_away_at = kept->given_away_at;
    to->retention_stage = RETAIN_ALL;
    to->changed = true;
}

Appointment *former_patient_keeps(const Appointment *visit, Instant now)
{
    /* This copy shares all that the visit points to, and is only read. */
    Appointment gone = *visit;
    gone.precedence = event_precedence(EVENT_VOIDED, 1);
    gone.heard_at = now;
    Told told = told_of(&gone);
    if (told.misled_until <= now)
        return NULL;
    gone.given_away_at = now;
    gone.facts.replaces_uuid = NULL;
    gone.facts.end = (WrittenTime){0};
    bool has_moved = !timing_names_wall(visit, told.untrue.wall);
    gone.facts.all_day = !has_moved && visit_time_is_day_only(visit);
    if (has_moved)
        gone.facts.start = (WrittenTime){.at = told.untrue.wall, .local = true};
    g_autofree char *uuid = uuid_for(visit);
    Appointment *kept = appointment_new(visit->tenant, uuid);
    former_patient_copy(kept, &gone);
    return kept;
}
