/* A corrected number, or another patient, is told once, and is not shown as told until then. */
#include "processor/rules/appointment/reminder_status.h"
#include "processor/rules/plan/plan.h"
#include "tests/unit/table.h"

#define START (NOW + 6 * HOUR)
#define AMINA "'patientUuid': 'p1', 'patientName': 'Amina', "
#define BARAKA "'patientUuid': 'p2', 'patientName': 'Baraka', "
#define NAMESAKE "'patientUuid': 'p3', 'patientName': 'Amina', "
#define AGENT "'schemaVersion': 1, "
#define MERGED "'mergedPatientUuids': ['p1'], "
#define MERGED_IN "'mergedPatientUuids': ['p8'], "
#define FIRST "'phoneNumber': '0700000001'"
#define SECOND_PHONE "'phoneNumber': '0700000002'"

static void hear(Appointment *appointment, Instant now, Instant start, const char *members)
{
    g_autofree char *all =
        g_strdup_printf("'startDateTime': '%s', %s", instant_format(start).text, members);
    g_autoptr(Event) event = event_with(EVENT_UPDATED, now, all);
    appointment_apply(appointment, event, now, now);
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
}

static int count_sent(const Appointment *appointment)
{
    int sent = 0;
    for (guint i = 0; i < appointment->messages->len; i++)
        sent += ((const Message *)appointment->messages->pdata[i])->state == STATE_SENT;
    return sent;
}

static void each_patient_at_each_number_is_reminded_once(void **state)
{
    static const struct Case {
        const char *name;
        const char *edits[4];
        int sent;
    } CASES[] = {
        {"the number is corrected", {AMINA SECOND_PHONE}, 2},
        {"and that is undone, and done again", {AMINA SECOND_PHONE, AMINA FIRST, SECOND_PHONE}, 2},
        {"it is only respelled", {AMINA "'phoneNumber': '+254 700 000 001'"}, 1},
        {"it is spoilt, and put back", {AMINA "'phoneNumber': '07'", AMINA FIRST}, 1},
        {"it is spoilt, and then corrected", {AMINA "'phoneNumber': '07'", AMINA SECOND_PHONE}, 2},
        {"an email is added", {AMINA FIRST ", 'email': 'a@example.org'"}, 1},
        {"the name is corrected", {"'patientUuid': 'p1', 'patientName': 'Aminah', " FIRST}, 1},
        {"two records are merged", {"'patientUuid': 'p9', 'patientName': 'AMINA', " FIRST}, 1},
        {"whose names differ", {BARAKA MERGED FIRST}, 1},
        {"and whose numbers do", {BARAKA MERGED SECOND_PHONE}, 1},
        {"the other is merged in, with its number", {AMINA MERGED_IN SECOND_PHONE}, 1},
        {"a merge is undone", {BARAKA MERGED SECOND_PHONE, AMINA AGENT FIRST}, 1},
        {"the number is corrected later", {BARAKA MERGED FIRST, BARAKA MERGED SECOND_PHONE}, 2},
        {"it is given to somebody who was merged", {BARAKA MERGED_IN FIRST}, 2},
        {"it is given to another patient", {BARAKA SECOND_PHONE}, 2},
        {"who shares the phone", {BARAKA FIRST}, 2},
        {"and is given back", {BARAKA FIRST, AMINA FIRST}, 2},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        Instant now = NOW;
        hear(appointment, now, START, AMINA FIRST);
        attempt_what_is_due(appointment, now, OUTCOME_ACCEPTED);
        for (const char *const *edit = c->edits; *edit != NULL; edit++) {
            int before = count_sent(appointment);
            now += MINUTE;
            hear(appointment, now, START, *edit);
            const char *word = reminder_status_of(appointment, now).word;
            attempt_what_is_due(appointment, now, OUTCOME_ACCEPTED);
            expect_equal(c->name, text_equal(word, "waiting"), count_sent(appointment) > before);
        }
        expect_equal(c->name, count_sent(appointment), c->sent);
        expect_text(c->name, reminder_status_of(appointment, now).word, "sent");
    }
}

static void a_failure_at_the_old_number_is_not_resent_to_the_new(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=24h");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear(appointment, NOW, START, FIRST);
    attempt_what_is_due(appointment, NOW, OUTCOME_FAILED);
    hear(appointment, NOW + MINUTE, START, SECOND_PHONE);
    attempt_what_is_due(appointment, NOW + MINUTE, OUTCOME_ACCEPTED);
    assert_false(plan_resend(appointment, appointment->messages->pdata[0], NOW + HOUR));
    expect_messages(appointment, "refused, sent");
}

static void a_new_patient_gets_no_news_of_the_old_ones_visit(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=24h notice_delay=0s");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear(appointment, NOW, START, AMINA FIRST);
    attempt_what_is_due(appointment, NOW, OUTCOME_ACCEPTED);
    appointment->cancel_start = START;
    hear(appointment, NOW + MINUTE, START + HOUR, BARAKA SECOND_PHONE);
    attempt_what_is_due(appointment, NOW + MINUTE, OUTCOME_ACCEPTED);
    expect_messages(appointment, "sent, sent");
    assert_int_equal(appointment->cancel_start, NEVER);
}

static void what_the_wrong_person_said_does_not_hold(void **state)
{
    static const struct Case {
        const char *name;
        const char *edits[3];
        int sent;
    } CASES[] = {
        {"a stranger had the mistyped number", {AMINA SECOND_PHONE}, 2},
        {"a namesake cancelled", {NAMESAKE SECOND_PHONE}, 2},
    };
    g_autoptr(Tenant) tenant = tenant_with("remind=24h");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        Instant now = NOW;
        hear(appointment, now, START, AMINA FIRST);
        attempt_what_is_due(appointment, now, OUTCOME_ACCEPTED);
        appointment->cancel_start = START;
        for (const char *const *edit = c->edits; *edit != NULL; edit++) {
            now += MINUTE;
            hear(appointment, now, START, *edit);
            attempt_what_is_due(appointment, now, OUTCOME_ACCEPTED);
        }
        expect_equal(c->name, count_sent(appointment), c->sent);
    }
}

static void a_notice_that_went_astray_goes_to_the_restored_number(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=24h notice_delay=0s");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear(appointment, NOW, START, FIRST);
    attempt_what_is_due(appointment, NOW, OUTCOME_ACCEPTED);
    hear(appointment, NOW + MINUTE, START, SECOND_PHONE ", 'status': 'Cancelled'");
    attempt_what_is_due(appointment, NOW + MINUTE, OUTCOME_ACCEPTED);
    hear(appointment, NOW + HOUR, START, FIRST ", 'status': 'Cancelled'");
    assert_string_equal(reminder_status_of(appointment, NOW + HOUR).word, "waiting");
    attempt_what_is_due(appointment, NOW + HOUR, OUTCOME_ACCEPTED);
    expect_messages(appointment, "sent, cancelled:sent, cancelled, cancelled:sent");
}

static void a_message_that_was_tried_stays_with_its_number(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=24h");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear(appointment, NOW, START, FIRST);
    Message *tried = appointment->messages->pdata[0];
    attempt_begin(tried, "sms", NOW, NOW + MINUTE);
    message_defer(tried, REASON_PROVIDER_UNAVAILABLE, NOW + MINUTE);
    hear(appointment, NOW + SECOND, START, SECOND_PHONE);
    attempt_what_is_due(appointment, NOW + HOUR, OUTCOME_ACCEPTED);
    expect_messages(appointment, "readdressed, sent");
}

static void a_patient_whose_latest_notice_failed_is_called(void **state)
{
    static const struct Case {
        const char *name;
        const char *status; /* as the visit goes back to its first time */
        const char *word;
        Outcome outcome;
        bool needs_call;
    } CASES[] = {
        {"moved back, and told", "Scheduled", "sent", OUTCOME_ACCEPTED, false},
        {"moved back, and not told", "Scheduled", "failed", OUTCOME_FAILED, true},
        {"called off, and told", "Cancelled", "sent", OUTCOME_ACCEPTED, false},
        {"called off, and not told", "Cancelled", "failed", OUTCOME_FAILED, true},
        {"called off, and perhaps told", "Cancelled", "unknown", OUTCOME_UNKNOWN, true},
    };
    g_autoptr(Tenant) tenant = tenant_with("remind=24h notice_delay=0s");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        hear(appointment, NOW, START, FIRST);
        attempt_what_is_due(appointment, NOW, OUTCOME_ACCEPTED);
        hear(appointment, NOW + MINUTE, START + HOUR, FIRST);
        attempt_what_is_due(appointment, NOW + MINUTE, OUTCOME_ACCEPTED);
        g_autofree char *members = g_strdup_printf(FIRST ", 'status': '%s'", c->status);
        hear(appointment, NOW + HOUR, START, members);
        attempt_what_is_due(appointment, NOW + HOUR, c->outcome);
        ReminderStatus status = reminder_status_of(appointment, NOW + HOUR);
        expect_text(c->name, status.word, c->word);
        expect_equal(c->name, status.needs_call, c->needs_call);
    }
}

static void a_reminder_that_is_stuck_puts_its_patient_on_the_list(void **state)
{
    static const struct Case {
        const char *name;
        Instant start;
        Duration later;
        bool providers_are_down;
        const char *reason;
    } CASES[] = {
        {"about to go", START, MINUTE, false, NULL},
        {"in an outage", START, MINUTE, true, "provider_unavailable"},
        {"not due during the outage", START + 3 * DAY, MINUTE, true, NULL},
        {"with no worker to send it", START, HOUR, false, "late"},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        g_auto(Doubts) doubts = {.now = NOW + c->later,
                                 .holds = g_array_new(FALSE, FALSE, sizeof(Hold))};
        hear(appointment, NOW, c->start, FIRST);
        ReminderStatus status =
            reminder_status_in(appointment, (Circumstances){&doubts, c->providers_are_down, false});
        expect_text(c->name, reason_name(status.reason), c->reason);
        expect_equal(c->name, status.needs_call, c->reason != NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_patient_at_each_number_is_reminded_once),
        cmocka_unit_test(a_failure_at_the_old_number_is_not_resent_to_the_new),
        cmocka_unit_test(a_new_patient_gets_no_news_of_the_old_ones_visit),
        cmocka_unit_test(what_the_wrong_person_said_does_not_hold),
        cmocka_unit_test(a_notice_that_went_astray_goes_to_the_restored_number),
        cmocka_unit_test(a_message_that_was_tried_stays_with_its_number),
        cmocka_unit_test(a_patient_whose_latest_notice_failed_is_called),
        cmocka_unit_test(a_reminder_that_is_stuck_puts_its_patient_on_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
