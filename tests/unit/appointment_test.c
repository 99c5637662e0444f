/* How events become one appointment. */
#include "tests/unit/support.h"

#include "processor/rules/appointment/appointment.h"

static void apply(Appointment *appointment, const Event *event)
{
    Instant now = at("2027-03-01T12:00Z");
    appointment_apply(appointment, event, event_version(event, appointment->tenant, now), now);
}

static void any_order_and_any_repeats_give_one_result(void **state)
{
    Instant t = at("2027-03-01T10:00Z");
    g_autoptr(Tenant) tenant = tenant_with("");
    Event *events[] = {
        event_with(EVENT_CREATED, t, "'schemaVersion': 1, 'consent': false, 'email': 'a@b.org'"),
        event_with(EVENT_UPDATED, t + MINUTE, "'phoneNumber': '1', 'serviceName': 'old'"),
        event_with(EVENT_CREATED, t + HOUR, "'phoneNumber': '2'"),
        event_with(EVENT_UPDATED, t + HOUR, "'phoneNumber': '3'"),
        event_with(EVENT_CANCELLED, t + HOUR, "'status': 'Cancelled'"),
    };
    const int count = G_N_ELEMENTS(events);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        for (int seen = 0; seen != (1 << count) - 1;) {
            int pick = g_rand_int_range(chance, 0, count);
            seen |= 1 << pick;
            apply(appointment, events[pick]);
        }
        assert_int_equal(appointment_last_event(appointment), EVENT_CANCELLED);
        assert_string_equal(appointment->facts.phone, "3");
        assert_null(appointment->facts.service);
        assert_int_equal(appointment->facts.consent, ANSWER_NO);
    }
    for (int i = 0; i < count; i++)
        event_free(events[i]);
}

static void a_timestamp_far_ahead_counts_as_its_arrival(void **state)
{
    Instant now = at("2027-03-01T12:00Z");
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Event) near = event_with(EVENT_CREATED, now + 5 * MINUTE, "'status': ''");
    g_autoptr(Event) far = event_with(EVENT_CREATED, now + 6 * MINUTE, "'status': ''");
    assert_int_equal(event_version(near, tenant, now), now + 5 * MINUTE);
    assert_int_equal(event_version(far, tenant, now), now);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_and_any_repeats_give_one_result),
        cmocka_unit_test(a_timestamp_far_ahead_counts_as_its_arrival),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
