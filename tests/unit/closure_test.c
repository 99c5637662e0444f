/* Reminders around a paused day, and what its patients know. 2027-03-07 is a Sunday. */
#include "processor/rules/appointment/reminder_status.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/plan/plan_restore.h"
#include "tests/unit/table.h"

#define SUNDAY "pause_dates=2027-03-07 "
#define MONDAY_AT_NINE "2027-03-08T09:00"

static Instant wall(const Tenant *tenant, const char *when)
{
    return zone_from_wall(tenant->zone, at(when));
}

static void change(Tenant *tenant, Appointment *appointment, const char *when, const char *setting)
{
    assert_true(settings_assign(tenant->settings, setting, NULL));
    plan_messages(appointment, (Occasion){.now = wall(tenant, when), .after_change = true});
}

static void a_swallowed_reminder_goes_before_the_pause(void **state)
{
    static const struct Case {
        const char *settings;
        const char *expected;
        const char *booked;
        const char *start;
    } CASES[] = {
        {SUNDAY, .expected = "03-06 20:30, 03-08 08:00"},
        {SUNDAY "quiet=none", .expected = "03-06 23:30, 03-08 08:00"},
        {SUNDAY "remind_at=10:00 remind=1d", .expected = "03-06 10:00"},
        {SUNDAY "remind=35h", .expected = "03-06 20:30"},
        {SUNDAY "remind=1h", "03-06 20:30", .start = "2027-03-08T06:30"},
        {SUNDAY "remind=3d,1d", .expected = "03-05 09:00, 03-06 20:30"},
        {SUNDAY "remind=2d,1d", .expected = "03-06 09:00, superseded"},
        {"pause_dates=2027-03-07,2027-03-05..2027-03-06 remind=3d,1d,1h",
         .expected = "03-04 20:30, superseded, 03-08 08:00"},
        {SUNDAY, "03-06 20:30, 03-08 08:00", .booked = "2027-03-06T20:50"},
        {SUNDAY, "superseded, 03-08 08:00", .booked = "2027-03-06T21:00"},
        {SUNDAY "remind=1d", "03-08 07:00", .booked = "2027-03-07T12:00"},
        {SUNDAY "confirm_bookings=yes", "confirmation:03-06 12:01, superseded, 03-08 08:00",
         .booked = "2027-03-06T12:00"},
        {SUNDAY, "paused, paused", .start = "2027-03-07T15:00"},
        {"pause_dates=2027-03-14 timezone=America/New_York quiet=02:30-07:00 remind=1d",
         "03-13 23:30", .start = "2027-03-15T09:00"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_with(c->settings);
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        hear_event(appointment, c->booked != NULL ? c->booked : "2027-03-01T12:00", EVENT_CREATED,
                   c->start != NULL ? c->start : MONDAY_AT_NINE);
        expect_messages(appointment, c->expected);
    }
}

static void a_pause_entered_on_its_eve_sends_at_once_and_never_again(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, MONDAY_AT_NINE);
    change(tenant, appointment, "2027-03-06T20:45", "pause_dates=2027-03-07");
    send_what_is_due(appointment, "2027-03-06T20:45");
    expect_messages(appointment, "sent, 03-08 08:00");
    change(tenant, appointment, "2027-03-06T20:50", "pause_dates=none");
    expect_messages(appointment, "sent, 03-08 08:00");
}

static void one_that_collapsed_returns_only_if_the_pause_is_lifted(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(SUNDAY "remind=2d,1d");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, "2027-03-08T15:00");
    send_what_is_due(appointment, "2027-03-06T15:00");
    send_what_is_due(appointment, "2027-03-07T08:00");
    expect_messages(appointment, "sent, superseded");
    change(tenant, appointment, "2027-03-07T09:00", "pause_dates=none");
    expect_messages(appointment, "sent, 03-07 15:00");
}

static void one_that_was_brought_forward_may_have_gone_before_a_restore(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(SUNDAY "remind_at=10:00 remind=1d");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-06T15:00", EVENT_CREATED, MONDAY_AT_NINE);
    plan_after_restore(appointment, wall(tenant, "2027-03-06T14:00"), DOUBT_WHAT_WAS_DUE);
    expect_messages(appointment, "restored");
}

static void the_told_are_rung_until_an_announcement_reaches_them(void **state)
{
    static const struct Case {
        const char *name;
        Outcome outcome;
        bool reminded;
        bool announced;
        bool opted_out;
        bool misled;
        bool needs_call;
        bool was_open;
        bool is_other_news;
    } CASES[] = {
        {"told", .reminded = true, .misled = true, .needs_call = true},
        {"not told", .needs_call = true},
        {"told, then said STOP", .reminded = true, .opted_out = true, .misled = true,
         .needs_call = true},
        {"told, then announced", .reminded = true, .announced = true},
        {"only announced", .announced = true},
        {"announced while it was open", .reminded = true, .announced = true, .was_open = true,
         .misled = true, .needs_call = true},
        {"told to bring their card", .reminded = true, .announced = true, .is_other_news = true,
         .misled = true, .needs_call = true},
        {"it failed", OUTCOME_FAILED, true, true, .misled = true, .needs_call = true},
        {"it may have gone", OUTCOME_UNKNOWN, true, true, .misled = true, .needs_call = true},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_with("");
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        g_autoptr(Announcement) announcement = announcement_new("clinic", at("2027-03-08T00:00"));
        assert_true(announcement_set_text(announcement, NULL, "Closed.", NULL));
        announcement->day_was_closed = !c->was_open;
        announcement->says_closed = !c->was_open && !c->is_other_news;
        Instant now = wall(tenant, "2027-03-07T12:00");
        hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, MONDAY_AT_NINE);
        if (c->reminded)
            send_what_is_due(appointment, "2027-03-07T09:00");
        appointment->opted_out = c->opted_out;
        change(tenant, appointment, "2027-03-07T12:00", "pause_dates=2027-03-08");
        if (c->announced)
            plan_announce(appointment, announcement, now);
        attempt_what_is_due(appointment, now, c->outcome);
        ReminderStatus status = reminder_status_of(appointment, now);
        expect_equal(c->name, status.closed, true);
        expect_equal(c->name, status.untrue.tells == TELLS_TIME, c->misled);
        expect_equal(c->name, status.needs_call, c->needs_call);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swallowed_reminder_goes_before_the_pause),
        cmocka_unit_test(a_pause_entered_on_its_eve_sends_at_once_and_never_again),
        cmocka_unit_test(one_that_collapsed_returns_only_if_the_pause_is_lifted),
        cmocka_unit_test(one_that_was_brought_forward_may_have_gone_before_a_restore),
        cmocka_unit_test(the_told_are_rung_until_an_announcement_reaches_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
