#include "processor/rules/clinical/summary.h"

#include "common/base/text.h"
#include "processor/rules/appointment/booking.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/programme/privacy.h"

#include <string.h>

#define IDENTIFIER_LABEL "Identifier:  "
#define NOT_RECORDED "not recorded"

char *summary_key(const char *tenant_id, const char *encounter_id)
{
    bool is_plain = g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._-]*\\z", encounter_id, 0, 0);
    Id hash = digest_id(crypto_hash(encounter_id, strlen(encounter_id)));
    return g_strdup_printf("discharges/%s/%s.txt", tenant_id, is_plain ? encounter_id : hash.text);
}

static void append_line(GString *text, const char *label, const char *value)
{
    g_autofree char *one_line = text_printable(value != NULL ? value : NOT_RECORDED);
    g_string_append_printf(text, "%s%s\n", label, one_line);
}

static void append_time(GString *text, const char *label, const Tenant *tenant, WrittenTime time)
{
    TimeText local = zone_format(tenant->zone, zone_resolve(tenant->zone, time));
    append_line(text, label, time.at != NEVER ? local.text : NULL);
}

static void append_list(GString *text, const char *heading, const GPtrArray *items)
{
    g_string_append_printf(text, "\n%s\n", heading);
    for (guint i = 0; i < items->len; i++)
        append_line(text, "- ", items->pdata[i]);
    if (items->len == 0)
        g_string_append(text, "None recorded.\n");
}

char *summary_text(const Tenant *tenant, const ClinicalEvent *event, const GPtrArray *booked)
{
    GString *text = g_string_new("DISCHARGE SUMMARY\n\n");
    append_line(text, "Facility:    ", tenant_display_name(tenant));
    append_line(text, "Location:    ", event->location);
    append_line(text, "Patient:     ", event->patient_name);
    append_line(text, IDENTIFIER_LABEL, event->patient_identifier);
    append_line(text, "Encounter:   ", event->id);
    append_time(text, "Visit began: ", tenant, event->visit_start);
    append_time(text, "Discharged:  ", tenant, event->timestamp);
    append_time(text, "Visit ended: ", tenant, event->visit_end);
    append_line(text, "Times are in ", zone_name(tenant->zone));
    append_list(text, "Diagnoses", event->diagnoses);
    append_list(text, "Active orders", event->orders);

    g_autoptr(GPtrArray) coming = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < booked->len; i++) {
        const Appointment *appointment = booked->pdata[i];
        if (eligibility_of_appointment(appointment) == REASON_NONE &&
            !privacy_applies(tenant, appointment->placement))
            g_ptr_array_add(coming, g_strjoin("  ", booking_shown_start(appointment).text,
                                              appointment->facts.service, NULL));
    }
    append_list(text, "Upcoming appointments", coming);
    return g_string_free(text, FALSE);
}

char *summary_identifier(const char *text)
{
    const char *line = strstr(text, "\n" IDENTIFIER_LABEL);
    if (line == NULL)
        return NULL;
    const char *value = line + strlen("\n" IDENTIFIER_LABEL);
    g_autofree char *identifier = g_utf8_make_valid(value, (gssize)strcspn(value, "\n"));
    return text_equal(identifier, NOT_RECORDED) ? NULL : text_trimmed(identifier);
}
