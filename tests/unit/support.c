#include "tests/unit/support.h"

#include "common/base/text.h"

Instant at(const char *iso)
{
    WrittenTime time = {0};
    assert_true(written_time_parse(iso, &time, NULL));
    return time.at;
}

Tenant *tenant_with(const char *settings)
{
    Tenant *tenant = tenant_new("clinic");
    static StoredProvider sms = {
        .name = (char *)"sms", .channel = CHANNEL_SMS, .sender = (char *)"clinic"};
    tenant->rules.providers = g_ptr_array_new();
    g_ptr_array_add(tenant->rules.providers, &sms);
    g_autofree char *all = g_strconcat("timezone=Africa/Nairobi region=KE ", settings, NULL);
    g_auto(GStrv) assignments = g_strsplit(g_strchomp(all), " ", -1);
    for (char **assignment = assignments; *assignment != NULL; assignment++)
        assert_true(settings_assign(tenant->settings, *assignment, NULL));
    return tenant;
}

Event *event_with(EventType type, Instant timestamp, const char *members)
{
    char *json = g_strdup_printf("{'appointmentUuid': 'a', 'timestamp': '%s', %s}",
                                 instant_format(timestamp).text, members);
    g_autoptr(GBytes) body = text_to_bytes(g_strdelimit(json, "'", '"'));
    Event *event = event_parse(body, "clinic", type, NULL);
    assert_non_null(event);
    return event;
}
