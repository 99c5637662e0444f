/* Which messages are taken back from a gateway at which they may still wait. */
#include "tests/unit/support.h"

#include "processor/rules/plan/plan.h"
#include "processor/rules/sending/callback.h"

#define START "2027-03-10T09:00"

static Instant local(const Appointment *appointment, const char *when)
{
    return zone_from_wall(appointment->tenant->zone, at(when));
}

static void hand_over_what_is_due(Appointment *appointment, const char *when)
{
    send_what_is_due(appointment, when);
    for (guint i = 0; i < appointment->messages->len; i++) {
        Message *message = appointment->messages->pdata[i];
        message->is_recallable = message->state == STATE_SENT;
    }
}

static Appointment *reminded(const Tenant *tenant)
{
    Appointment *appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T10:00", EVENT_CREATED, START);
    hand_over_what_is_due(appointment, "2027-03-09T09:00");
    return appointment;
}

static void expect_recalled(const Appointment *appointment, const char *kinds)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        if (message->is_recalled)
            g_string_append_printf(found, "%s%s", found->len > 0 ? " " : "",
                                   kind_name(message->kind));
    }
    assert_string_equal(found->str, kinds);
}

static void what_is_still_true_stays_through_the_night_and_a_later_reminder(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = reminded(tenant);
    hear_event(appointment, "2027-03-09T23:30", EVENT_UPDATED, START);
    hand_over_what_is_due(appointment, "2027-03-10T08:00");
    hear_event(appointment, "2027-03-10T08:30", EVENT_UPDATED, START);
    expect_messages(appointment, "sent, sent");
    expect_recalled(appointment, "");
}

static void a_move_recalls_the_reminder_and_not_the_notice(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = reminded(tenant);
    hear_event(appointment, "2027-03-09T10:00", EVENT_UPDATED, "2027-03-20T09:00");
    hand_over_what_is_due(appointment, "2027-03-09T11:00");
    plan_messages(appointment, (Occasion){.now = local(appointment, "2027-03-09T12:00")});
    expect_recalled(appointment, "reminder");
}

static void a_cancellation_that_is_undone_is_recalled_too(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = reminded(tenant);
    hear_event(appointment, "2027-03-09T10:00", EVENT_CANCELLED, START);
    hand_over_what_is_due(appointment, "2027-03-09T11:00");
    plan_messages(appointment, (Occasion){.now = local(appointment, "2027-03-09T11:30")});
    expect_recalled(appointment, "reminder");
    hear_event(appointment, "2027-03-09T12:00", EVENT_UPDATED, START "', 'status': 'Scheduled");
    expect_recalled(appointment, "reminder cancelled");
}

static void what_has_left_the_gateway_is_not_recalled(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = reminded(tenant);
    receipt_apply(appointment->messages->pdata[0], 1, RECEIPT_SENT);
    hear_event(appointment, "2027-03-09T10:00", EVENT_CANCELLED, START);
    expect_recalled(appointment, "");
}

static void a_confirmation_of_a_time_that_has_moved_is_recalled(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("confirm_bookings=yes notify_changes=no");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T10:00", EVENT_CREATED, START);
    hand_over_what_is_due(appointment, "2027-03-01T11:00");
    hear_event(appointment, "2027-03-01T11:30", EVENT_UPDATED, START);
    expect_recalled(appointment, "");
    hear_event(appointment, "2027-03-01T12:00", EVENT_UPDATED, "2027-03-20T09:00");
    expect_recalled(appointment, "confirmation");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_still_true_stays_through_the_night_and_a_later_reminder),
        cmocka_unit_test(a_move_recalls_the_reminder_and_not_the_notice),
        cmocka_unit_test(a_cancellation_that_is_undone_is_recalled_too),
        cmocka_unit_test(what_has_left_the_gateway_is_not_recalled),
        cmocka_unit_test(a_confirmation_of_a_time_that_has_moved_is_recalled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
