/* Which messages an appointment gets, and when. */
#include "tests/unit/support.h"

#include "processor/rules/text/compose.h"

#include <string.h>

static void expect_for_booking(const char *settings, const char *booked, const char *start,
                               const char *expected)
{
    g_autoptr(Tenant) tenant = tenant_with(settings);
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, booked, EVENT_CREATED, start);
    expect_messages(appointment, expected);
}

static void offsets_are_elapsed_time_across_a_clock_change(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("timezone=Africa/Cairo");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2026-04-01T12:00", EVENT_CREATED, "2026-04-24T09:00");
    expect_messages(appointment, "04-23 08:00, 04-24 08:00");
    Instant start = appointment_start(appointment);
    g_autofree char *text = compose_text(appointment, "reminder", start, start);
    assert_non_null(strstr(text, "24 April at 09:00"));
}

static void quiet_hours_move_a_reminder(void **state)
{
    const char *booked = "2027-03-01T12:00";
    expect_for_booking("", booked, "2027-03-10T07:30", "03-09 07:30, 03-10 07:00");
    expect_for_booking("", booked, "2027-03-10T06:30", "03-09 07:00, quiet_hours");
    expect_for_booking("remind=1h", booked, "2027-03-10T06:30", "03-09 20:30");
    expect_for_booking("remind=1h", "2027-03-09T22:00", "2027-03-10T06:30", "quiet_hours");
}

static void a_late_reminder_goes_unless_the_next_is_near(void **state)
{
    const char *start = "2027-03-10T15:00";
    expect_for_booking("", "2027-03-10T12:00", start, "03-09 15:00, 03-10 14:00");
    expect_for_booking("", "2027-03-10T13:10", start, "superseded, 03-10 14:00");
    expect_for_booking("", "2027-03-10T14:30", start, "superseded, 03-10 14:00");
    expect_for_booking("", "2027-03-10T15:00", start, "started, started");
}

static void a_day_booking_is_reminded_at_the_set_hour(void **state)
{
    expect_for_booking("remind_at=10:00 remind=3d,1d,1h", "2027-03-01T12:00", "2027-03-10T07:00",
                       "03-07 10:00, 03-09 10:00");
}

static Appointment *reminded_appointment(const Tenant *tenant)
{
    Appointment *appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, "2027-03-10T15:00");
    send_what_is_due(appointment, "2027-03-09T15:00");
    return appointment;
}

static void a_move_there_and_back_repeats_nothing(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = reminded_appointment(tenant);
    hear_event(appointment, "2027-03-09T16:00:00", EVENT_UPDATED, "2027-03-20T15:00");
    expect_messages(appointment,
                    "sent, rescheduled, changed:03-09 16:01, 03-19 15:00, 03-20 14:00");
    hear_event(appointment, "2027-03-09T16:00:30", EVENT_UPDATED, "2027-03-10T15:00");
    expect_messages(appointment,
                    "sent, 03-10 14:00, changed:rescheduled, rescheduled, rescheduled");
}

static void a_patient_told_of_a_cancellation_is_told_when_it_is_undone(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("notice_delay=0s");
    g_autoptr(Appointment) appointment = reminded_appointment(tenant);
    hear_event(appointment, "2027-03-09T16:00", EVENT_CANCELLED, "2027-03-10T15:00");
    send_what_is_due(appointment, "2027-03-09T16:00");
    hear_event(appointment, "2027-03-09T17:00", EVENT_UPDATED, "2027-03-10T15:00");
    expect_messages(appointment, "sent, 03-10 14:00, cancelled:sent, changed:03-09 17:00");
}

static void a_void_tells_the_patient_nothing(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = reminded_appointment(tenant);
    hear_event(appointment, "2027-03-09T16:00", EVENT_VOIDED, "2027-03-10T15:00");
    expect_messages(appointment, "sent, voided");
}

static void what_reads_the_same_is_no_change(void **state)
{
    static const char *const SETTINGS[] = {"remind_at=10:00", "timezone=Africa/Kigali",
                                           "remind_at="};
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = reminded_appointment(tenant);
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++) {
        assert_true(settings_assign(tenant->settings, SETTINGS[i], NULL));
        hear_event(appointment, "2027-03-09T16:00", EVENT_UPDATED, "2027-03-10T15:00:20");
    }
    for (guint i = 0; i < appointment->messages->len; i++)
        assert_int_equal(((Message *)appointment->messages->pdata[i])->kind, KIND_REMINDER);
}

static void a_move_that_cannot_be_told_calls_the_old_time_off(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("pause_dates=2027-03-20");
    g_autoptr(Appointment) appointment = reminded_appointment(tenant);
    hear_event(appointment, "2027-03-09T16:00", EVENT_UPDATED, "2027-03-20T15:00");
    expect_messages(appointment,
                    "sent, rescheduled, cancelled:03-09 16:01, changed:paused, paused, paused");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_are_elapsed_time_across_a_clock_change),
        cmocka_unit_test(quiet_hours_move_a_reminder),
        cmocka_unit_test(a_late_reminder_goes_unless_the_next_is_near),
        cmocka_unit_test(a_day_booking_is_reminded_at_the_set_hour),
        cmocka_unit_test(a_move_there_and_back_repeats_nothing),
        cmocka_unit_test(a_patient_told_of_a_cancellation_is_told_when_it_is_undone),
        cmocka_unit_test(a_void_tells_the_patient_nothing),
        cmocka_unit_test(what_reads_the_same_is_no_change),
        cmocka_unit_test(a_move_that_cannot_be_told_calls_the_old_time_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
