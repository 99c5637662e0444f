/* What becomes of messages when the settings change, at the centre or at the site. */
#include "processor/rules/appointment/reminder_status.h"
#include "processor/rules/hold/mass_change.h"
#include "processor/rules/plan/plan.h"
#include "tests/unit/table.h"

#define START "2027-03-10T15:00"

static Instant on_wall(const Appointment *appointment, const char *when)
{
    return zone_from_wall(appointment->tenant->zone, at(when));
}

static void new_rules_have_their_own_reason_and_repeat_nothing(void **state)
{
    static const struct {
        const char *before;
        const char *told_at;
        const char *change;
        const char *expected;
    } CASES[] = {
        {"", "2027-03-02T12:00", "remind=2d,1h", "rules_changed, 03-10 14:00, 03-08 15:00"},
        {"", "2027-03-02T12:00", "remind_at=10:00",
         "rules_changed, rules_changed, 03-09 10:00, 03-10 10:00"},
        {"", "2027-03-09T15:00", "remind=20h,2h", "sent, rules_changed, superseded, 03-10 13:00"},
        {"", "2027-03-09T15:00", "remind=24h,20h,1h", "sent, 03-10 14:00, 03-09 19:00"},
        {"remind=7d,1d", "2027-03-03T15:00", "remind=1d", "sent, 03-09 15:00"},
        {"remind=1d", "2027-03-09T15:00", "remind_at=17:00", "sent, superseded"},
        {"remind=1d remind_at=10:00", "2027-03-09T10:00", "remind_at=", "sent, superseded"},
        {"remind=1d remind_at=10:00", "2027-03-09T10:00", "remind_at=17:00", "sent"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_with(CASES[i].before);
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, START);
        send_what_is_due(appointment, CASES[i].told_at);
        assert_true(settings_assign(tenant->settings, CASES[i].change, NULL));
        Instant now = on_wall(appointment, CASES[i].told_at) + MINUTE;
        plan_messages(appointment, (Occasion){.now = now, .after_change = true});
        expect_messages(appointment, CASES[i].expected);
    }
}

static void a_dropped_offset_does_not_hide_why_nothing_goes(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=2d");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, START);
    assert_true(settings_assign(tenant->settings, "remind=1d", NULL));
    appointment->opted_out = true;
    Instant now = on_wall(appointment, "2027-03-02T12:00");
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
    assert_int_equal(reminder_status_of(appointment, now).reason, REASON_OPTED_OUT);
}

/* True if it counts towards a mass change. */
static bool exclude(Appointment *appointment, const char *when)
{
    Instant now = on_wall(appointment, when);
    Instant before = mass_change_standing_start(appointment);
    g_autoptr(Event) event = event_with(EVENT_VOIDED, now, "'status': 'Excluded'");
    appointment_apply(appointment, event, now, now);
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
    return mass_change_note(appointment, before, now, NULL, now);
}

static void an_exclusion_erases_and_its_end_repeats_nothing(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("confirm_bookings=yes notice_delay=0s");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, START);
    send_what_is_due(appointment, "2027-03-01T12:00");
    send_what_is_due(appointment, "2027-03-09T15:00");
    assert_false(exclude(appointment, "2027-03-09T16:00"));
    expect_messages(appointment, "confirmation:sent, sent, excluded");
    hear_event(appointment, "2027-03-09T15:30", EVENT_UPDATED, START);
    assert_null(appointment->facts.phone);

    hear_event(appointment, "2027-03-09T17:00", EVENT_CREATED, START);
    expect_messages(appointment, "confirmation:sent, sent, 03-10 14:00");
}

static void an_exclusion_stops_a_waiting_notice_too(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=1d");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, START);
    send_what_is_due(appointment, "2027-03-09T15:00");
    hear_event(appointment, "2027-03-09T22:00", EVENT_CANCELLED, START);
    exclude(appointment, "2027-03-09T23:00");
    expect_messages(appointment, "sent, cancelled:excluded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_rules_have_their_own_reason_and_repeat_nothing),
        cmocka_unit_test(a_dropped_offset_does_not_hide_why_nothing_goes),
        cmocka_unit_test(an_exclusion_erases_and_its_end_repeats_nothing),
        cmocka_unit_test(an_exclusion_stops_a_waiting_notice_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
