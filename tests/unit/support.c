#include "tests/unit/support.h"

#include "common/base/text.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/sending/retry.h"

#include <string.h>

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

void hear_event(Appointment *appointment, const char *when, EventType type, const char *start)
{
    Instant now = zone_from_wall(appointment->tenant->zone, at(when));
    g_autofree char *members =
        g_strdup_printf("'phoneNumber': '+254700000001', 'startDateTime': '%s'", start);
    g_autoptr(Event) event = event_with(type, now, members);
    Before before = plan_before_event(appointment);
    appointment_apply(appointment, event, now, now);
    plan_news(appointment, event, before, now);
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
}

void attempt_what_is_due(Appointment *appointment, Instant now, Outcome outcome)
{
    const SendResult result = {.outcome = outcome};
    plan_messages(appointment, (Occasion){.now = now});
    for (guint i = 0; i < appointment->messages->len; i++) {
        Message *message = appointment->messages->pdata[i];
        if (!message_is_waiting(message) || message->wake_at > now)
            continue;
        attempt_begin(message, "sms", now, now + MINUTE);
        retry_decide(message, &result, (RetryPolicy){0}, now);
        plan_messages(appointment, (Occasion){.now = now});
    }
}

void expect_messages(const Appointment *appointment, const char *expected)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        TimeText due = zone_format(appointment->tenant->zone, message->due_at);
        const char *outcome = message->reason != REASON_NONE ? reason_name(message->reason)
                                                             : state_name(message->state);
        g_string_append(found, i > 0 ? ", " : "");
        if (message->kind != KIND_REMINDER)
            g_string_append_printf(found, "%s:", kind_name(message->kind));
        g_string_append(found, message_is_waiting(message) ? due.text + strlen("2027-") : outcome);
    }
    assert_string_equal(found->str, expected);
}

void send_what_is_due(Appointment *appointment, const char *when)
{
    Instant now = zone_from_wall(appointment->tenant->zone, at(when));
    attempt_what_is_due(appointment, now, OUTCOME_ACCEPTED);
}

Note *note_on(Appointment *visit, const char *kind, Instant when)
{
    Note *note = note_new(note_kind_named(kind), when);
    note->id = id_random();
    noted_describe_visit(note, visit);
    g_ptr_array_add(visit->notes, note);
    return note;
}
