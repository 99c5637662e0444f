/* What staff are told of each patient, and who goes on their call list. */
#include "processor/rules/appointment/reminder_status.h"
#include "tests/unit/table.h"

#define START (NOW + HOUR)

static Appointment *booked(const Tenant *tenant, const char *members)
{
    Appointment *appointment = appointment_new(tenant, "a");
    g_autofree char *all =
        g_strdup_printf("'startDateTime': '%s'%s", instant_format(START).text, members);
    g_autoptr(Event) event = event_with(EVENT_CREATED, NOW - DAY, all);
    appointment_apply(appointment, event, NOW - DAY, NOW - DAY);
    return appointment;
}

/* `outcome` is a state, with any reason after a colon. */
static void add_reminder(Appointment *appointment, const char *outcome, Instant start)
{
    g_auto(GStrv) words = g_strsplit(outcome, ":", 2);
    Message *message = g_new0(Message, 1);
    message->state = (MessageState)state_from_name(words[0]);
    message->reason = reason_from_name(words[1]);
    message->wall = zone_to_wall(appointment->tenant->zone, start);
    g_ptr_array_add(appointment->messages, message);
}

static void the_message_that_got_furthest_speaks(void **state)
{
    static const struct Case {
        const char *name;
        const char *reminders;
        const char *word;
        bool needs_call;
    } CASES[] = {
        {"still to go", "scheduled", "waiting", false},
        {"in flight", "sending", "waiting", false},
        {"sent", "sent scheduled", "sent", false},
        {"delivered", "sent delivered", "delivered", false},
        {"one of two got through", "sent failed:refused", "sent", false},
        {"failed, with one to come", "failed:undelivered scheduled", "failed", true},
        {"perhaps not sent", "failed:refused unknown:no_answer", "unknown", true},
        {"over budget", "skipped:over_budget", "not_sent", true},
        {"the next takes its place", "skipped:superseded scheduled", "waiting", false},
        {"told with another that day", "skipped:combined", "sent", false},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = booked(tenant, ", 'phoneNumber': '0700000001'");
        g_auto(GStrv) reminders = g_strsplit(c->reminders, " ", -1);
        /* A reminder of a time that has since changed must count for nothing. */
        add_reminder(appointment, "failed:undelivered", START + DAY);
        for (char **reminder = reminders; *reminder != NULL; reminder++)
            add_reminder(appointment, *reminder, START);
        ReminderStatus status = reminder_status_of(appointment, NOW);
        expect_text(c->name, status.word, c->word);
        expect_equal(c->name, status.needs_call, c->needs_call);
    }
}

static void not_everyone_who_was_missed_is_called(void **state)
{
    static const struct Case {
        const char *name;
        const char *members;
        Duration later;
        PatientState patient;
        Answer consent;
        bool opted_out;
        bool needs_call;
    } CASES[] = {
        {"no phone", .needs_call = true},
        {"a mistyped phone", .needs_call = true, .members = ", 'phoneNumber': '07001'"},
        {"a landline", .needs_call = true, .members = ", 'phoneNumber': '020 2345678'"},
        {"cancelled", .members = ", 'status': 'Cancelled'"},
        {"already here", .members = ", 'status': 'CheckedIn'"},
        {"begun", .later = HOUR},
        {"has died", .patient = PATIENT_DECEASED},
        {"refused consent", .consent = ANSWER_NO},
        {"said STOP", .opted_out = true},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = booked(tenant, c->members != NULL ? c->members : "");
        appointment->facts.patient_state = c->patient;
        appointment->facts.consent = c->consent;
        appointment->opted_out = c->opted_out;
        add_reminder(appointment, "skipped:no_phone", START);
        expect_equal(c->name, reminder_status_of(appointment, NOW + c->later).needs_call,
                     c->needs_call);
    }
}

static void a_series_confirmation_does_not_stand_for_a_reminder(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = booked(tenant, ", 'phoneNumber': '0700000001'");
    add_reminder(appointment, "skipped:combined", START);
    Message *covered = appointment->messages->pdata[0];
    add_reminder(appointment, "failed:refused", START);
    assert_false(reminder_status_of(appointment, NOW).needs_call);
    covered->kind = KIND_CONFIRMATION;
    assert_true(reminder_status_of(appointment, NOW).needs_call);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_message_that_got_furthest_speaks),
        cmocka_unit_test(a_series_confirmation_does_not_stand_for_a_reminder),
        cmocka_unit_test(not_everyone_who_was_missed_is_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
