/* What a patient is told of a change, and what goes again after a failure or a restore. */
#include "tests/unit/support.h"

#include "processor/rules/plan/plan.h"
#include "processor/rules/plan/plan_restore.h"

#define BOOKED "2027-03-01T12:00"
#define REMINDED "2027-03-09T15:00"
#define START "2027-03-10T15:00"

static Instant on_the_wall(const Appointment *appointment, const char *when)
{
    return zone_from_wall(appointment->tenant->zone, at(when));
}

static void a_change_is_told_only_to_those_who_know_the_old_time(void **state)
{
    static const struct {
        const char *settings;
        Outcome reminder;
        EventType type;
        const char *start;
        const char *expected;
    } CASES[] = {
        {"", OUTCOME_ACCEPTED, EVENT_CANCELLED, START, "sent, cancelled, cancelled:03-09 16:01"},
        {"", OUTCOME_UNKNOWN, EVENT_CANCELLED, START,
         "no_answer, cancelled, cancelled:03-09 16:01"},
        {"", OUTCOME_FAILED, EVENT_CANCELLED, START, "refused, cancelled"},
        {"notify_changes=no", OUTCOME_ACCEPTED, EVENT_CANCELLED, START, "sent, cancelled"},
        {"notice_delay=2h", OUTCOME_ACCEPTED, EVENT_CANCELLED, START,
         "sent, cancelled, cancelled:03-09 18:00"},
        {"", OUTCOME_ACCEPTED, EVENT_UPDATED, START, "sent, 03-10 14:00"},
        {"", OUTCOME_ACCEPTED, EVENT_UPDATED, "2027-03-10T11:00",
         "sent, rescheduled, changed:03-09 16:01, superseded, 03-10 10:00"},
        {"", OUTCOME_ACCEPTED, EVENT_UPDATED, "2027-03-02T11:00",
         "sent, rescheduled, cancelled:03-09 16:01, started, started"},
        {"", OUTCOME_FAILED, EVENT_UPDATED, "2027-03-12T11:00",
         "refused, rescheduled, 03-11 11:00, 03-12 10:00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_with(CASES[i].settings);
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        hear_event(appointment, BOOKED, EVENT_CREATED, START);
        attempt_what_is_due(appointment, on_the_wall(appointment, REMINDED), CASES[i].reminder);
        hear_event(appointment, "2027-03-09T16:00", CASES[i].type, CASES[i].start);
        expect_messages(appointment, CASES[i].expected);
    }
}

static void a_booking_that_is_cancelled_at_once_is_not_confirmed(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("confirm_bookings=yes");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear_event(appointment, BOOKED, EVENT_CREATED, START);
    expect_messages(appointment, "confirmation:03-01 12:01, 03-09 15:00, 03-10 14:00");
    hear_event(appointment, "2027-03-01T12:00:30", EVENT_CANCELLED, START);
    expect_messages(appointment, "confirmation:cancelled, cancelled, cancelled");
}

static void only_what_failed_and_still_holds_is_resent(void **state)
{
    static const struct {
        Outcome outcome;
        EventType then;
        const char *when;
        const char *expected;
    } CASES[] = {
        {OUTCOME_FAILED, EVENT_UPDATED, "2027-03-09T17:00", "03-09 15:00, 03-10 14:00"},
        {OUTCOME_UNKNOWN, EVENT_UPDATED, "2027-03-09T17:00", "03-09 15:00, 03-10 14:00"},
        {OUTCOME_ACCEPTED, EVENT_UPDATED, "2027-03-09T17:00", "sent, 03-10 14:00"},
        {OUTCOME_FAILED, EVENT_CANCELLED, "2027-03-09T17:00", "refused, cancelled"},
        {OUTCOME_FAILED, EVENT_UPDATED, "2027-03-10T13:30", "refused, 03-10 14:00"},
        {OUTCOME_FAILED, EVENT_UPDATED, "2027-03-10T15:00", "refused, started"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_with("");
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        hear_event(appointment, BOOKED, EVENT_CREATED, START);
        attempt_what_is_due(appointment, on_the_wall(appointment, REMINDED), CASES[i].outcome);
        hear_event(appointment, "2027-03-09T16:00", CASES[i].then, START);
        Message *first = appointment->messages->pdata[0];
        bool resent = plan_resend(appointment, first, on_the_wall(appointment, CASES[i].when));
        assert_int_equal(resent, message_is_waiting(first));
        expect_messages(appointment, CASES[i].expected);
    }
}

static void a_restore_doubts_what_could_have_gone(void **state)
{
    static const struct {
        const char *restored;
        RestoreDoubt doubt;
        const char *expected;
    } CASES[] = {
        {"2027-03-01T12:00:30", DOUBT_WHAT_WAS_DUE,
         "confirmation:03-01 12:01, 03-09 15:00, 03-10 14:00"},
        {"2027-03-01T12:00:30", DOUBT_NOTICES_TOO,
         "confirmation:restored, 03-09 15:00, 03-10 14:00"},
        {REMINDED, DOUBT_WHAT_WAS_DUE, "confirmation:restored, restored, 03-10 14:00"},
        {REMINDED, DOUBT_NOTHING, "confirmation:03-01 12:01, 03-09 15:00, 03-10 14:00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_with("confirm_bookings=yes");
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        hear_event(appointment, BOOKED, EVENT_CREATED, START);
        plan_after_restore(appointment, on_the_wall(appointment, CASES[i].restored),
                           CASES[i].doubt);
        expect_messages(appointment, CASES[i].expected);
    }
}

static void only_a_new_booking_is_beyond_doubt_after_a_restore(void **state)
{
    static const struct {
        const char *members;
        Duration after_restore;
        EventType type;
        RestoreDoubt expected;
    } CASES[] = {
        {"'status': 'Scheduled'", HOUR, EVENT_CREATED, DOUBT_NOTHING},
        {"'sequence': '5'", -HOUR, EVENT_CREATED, DOUBT_NOTHING},
        {"'status': 'Scheduled'", -HOUR, EVENT_CREATED, DOUBT_NOTICES_TOO},
        {"'catchUp': true", HOUR, EVENT_CREATED, DOUBT_NOTICES_TOO},
        {"'sequence': '5'", HOUR, EVENT_UPDATED, DOUBT_NOTICES_TOO},
        {"'status': 'Scheduled'", HOUR, EVENT_UPDATED, DOUBT_WHAT_WAS_DUE},
        {"'status': 'Cancelled'", -HOUR, EVENT_CANCELLED, DOUBT_NOTICES_TOO},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    Instant restored_at = at("2027-03-05T00:00:00Z");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Event) event =
            event_with(CASES[i].type, restored_at + CASES[i].after_restore, CASES[i].members);
        assert_int_equal(plan_restore_doubt(appointment, event, restored_at), CASES[i].expected);
        assert_int_equal(plan_restore_doubt(appointment, event, NEVER), DOUBT_NOTHING);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_is_told_only_to_those_who_know_the_old_time),
        cmocka_unit_test(a_booking_that_is_cancelled_at_once_is_not_confirmed),
        cmocka_unit_test(only_what_failed_and_still_holds_is_resent),
        cmocka_unit_test(a_restore_doubts_what_could_have_gone),
        cmocka_unit_test(only_a_new_booking_is_beyond_doubt_after_a_restore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
