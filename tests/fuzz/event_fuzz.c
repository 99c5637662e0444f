/* Whatever a site may publish. What is accepted must be written back in a form that reads the same.
 */
#include "tests/fuzz/fuzz.h"

#include "common/protocol/heartbeat.h"
#include "common/protocol/site_command.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/text/compose.h"

static void check_appointment(GBytes *body)
{
    g_autoptr(Event) event = event_parse(body, "clinic", EVENT_UNSTATED, NULL);
    if (event == NULL)
        return;
    g_autoptr(GBytes) written = event_format(event, "clinic");
    g_autoptr(Event) again = event_parse(written, "clinic", event->type, NULL);
    g_assert(again != NULL || !event_check_size(written, NULL));
    g_assert(again == NULL || facts_fingerprint(&again->facts) == facts_fingerprint(&event->facts));

    g_autoptr(Tenant) tenant = tenant_new("clinic");
    g_assert(settings_assign(tenant->settings, "timezone=Africa/Cairo", NULL));
    g_assert(settings_assign(tenant->settings, "region=EG", NULL));
    StoredProvider sms = {.name = (char *)"sms", .channel = CHANNEL_SMS};
    tenant->rules.providers = g_ptr_array_new();
    g_ptr_array_add(tenant->rules.providers, &sms);
    const Instant now = 1800000000 * SECOND;
    g_autoptr(Appointment) appointment = appointment_new(tenant, event->appointment_uuid);
    appointment_apply(appointment, event, event_version(event, tenant, now), now);
    plan_messages(appointment, (Occasion){.now = now});
    for (guint i = 0; i < appointment->messages->len; i++) {
        g_autofree char *text =
            compose_message(appointment, appointment->messages->pdata[i], true, now);
        g_assert(g_utf8_validate(text, -1, NULL));
    }
}

static void check_clinical(GBytes *body)
{
    g_autoptr(ClinicalEvent) event = clinical_event_parse(body, "clinic", CLINICAL_NONE, NULL);
    if (event == NULL)
        return;
    g_autoptr(GBytes) written = clinical_event_format(event);
    g_autoptr(ClinicalEvent) again = clinical_event_parse(written, "clinic", event->type, NULL);
    g_assert(again != NULL || !event_check_size(written, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) body = g_bytes_new_static(data, size);
    check_appointment(body);
    check_clinical(body);

    Heartbeat heartbeat;
    Declining declining;
    g_auto(SiteCommand) command = {0};
    g_autoptr(GError) error = NULL;
    bool is_one = heartbeat_parse(body, &heartbeat, NULL);
    is_one |= declining_parse(body, &declining, NULL);
    is_one |= site_command_parse(body, &command, &error);
    g_assert(is_one || g_utf8_validate(error->message, -1, NULL));
    return 0;
}
