/* Budgets, shares of the queue, and one message a day for a clinic that books by the day. */
#include "processor/rules/sending/budget.h"
#include "processor/rules/sending/fair_share.h"
#include "processor/rules/sending/same_day.h"
#include "tests/unit/table.h"

static void a_budget_warns_and_then_stops_sms(void **state)
{
    static const struct Case {
        const char *name;
        int64_t budget;
        int64_t used;
        int64_t segments;
        bool allows;
        bool is_low;
    } CASES[] = {
        {"no budget", 0, 1000000, 1, true, false},
        {"under 80%", 100, 79, 1, true, false},
        {"at 80%", 100, 80, 1, true, true},
        {"the last segment", 100, 99, 1, true, true},
        {"a text that only half fits", 100, 99, 2, false, true},
        {"used up", 100, 100, 1, false, true},
        {"email is free", 100, 150, 0, true, true},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        const Tenant tenant = {.monthly_budget = c->budget};
        expect_equal(c->name, budget_allows(&tenant, c->used, c->segments), c->allows);
        expect_equal(c->name, budget_is_low(&tenant, c->used), c->is_low);
    }
}

static void tenants_share_1500_jobs_for_each_provider(void **state)
{
    static const struct Case {
        const char *name;
        int64_t tenants;
        int64_t sharers;
        int64_t queued;
        int64_t room;
    } CASES[] = {
        {"alone", 1, 1, 0, 1500},
        {"partly queued", 1, 1, 1400, 100},
        {"three share", 3, 3, 0, 500},
        {"over its share once others come", 3, 3, 1500, 0},
        {"another provider's tenant takes none", 2, 1, 1000, 500},
        {"one round is shared too", 10, 1, 0, JOBS_AT_ONCE / 10},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        expect_equal(c->name, fair_share_room(c->tenants, c->sharers, c->queued), c->room);
    }
    /* With more tenants than jobs, a share that rounded to nothing would stop them all. */
    assert_true(fair_share_room(5000, 5000, 0) > 0);
}

static void messages_that_say_the_same_form_a_group(void **state)
{
    static const struct Case {
        const char *name;
        const char *patient;
        Message message;
        bool by_day;
        bool same;
    } CASES[] = {
        {"the same day", "p", {.start = NOW}, true, true},
        {"the same trip", "p", {.start = NOW}, false, true},
        {"a later trip", "p", {.start = NOW + 2 * HOUR}, false, false},
        {"another patient", "q", {.start = NOW}, true, false},
        {"no patient", NULL, {.start = NOW}, true, false},
        {"another day", "p", {.start = NOW + DAY}, true, false},
        {"another offset", "p", {.start = NOW, .offset = DAY}, true, false},
        {"another kind", "p", {.start = NOW, .kind = KIND_CANCELLED}, true, false},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        const MessageRules rules = {.remind_at.set = c->by_day};
        Appointment appointment = {.rules = &rules, .facts.patient_uuid = (char *)"p"};
        g_autofree char *first = same_day_group(&appointment, &(Message){.start = NOW});
        appointment.facts.patient_uuid = (char *)c->patient;
        g_autofree char *second = same_day_group(&appointment, &c->message);
        expect_equal(c->name, first != NULL && text_equal(first, second), c->same);
    }
}

static void a_patient_gets_one_message_for_the_day(void **state)
{
    static const struct Case {
        const char *name;
        MessageState other;
        MessageState then;
        Message since; /* what the patient was told after the other */
    } CASES[] = {
        {"the other waits", STATE_SCHEDULED, STATE_QUEUED, {.start = NEVER}},
        {"the other is in flight", STATE_SENDING, STATE_SCHEDULED, {.start = NEVER}},
        {"the other was sent", STATE_SENT, STATE_SKIPPED, {.start = NEVER}},
        {"the other may have gone", STATE_UNKNOWN, STATE_SKIPPED, {.start = NEVER}},
        {"the other failed", STATE_FAILED, STATE_QUEUED, {.start = NEVER}},
        {"the other was skipped", STATE_SKIPPED, STATE_QUEUED, {.start = NEVER}},
        {"that day was called off",
         STATE_SENT,
         STATE_QUEUED,
         {.kind = KIND_CANCELLED, .state = STATE_SENT, .start = NOW}},
        {"another day was called off",
         STATE_SENT,
         STATE_SKIPPED,
         {.kind = KIND_CANCELLED, .state = STATE_SENT, .start = NOW + DAY}},
        {"the other moved away",
         STATE_SENT,
         STATE_QUEUED,
         {.kind = KIND_CHANGED, .state = STATE_SENT, .start = NOW + DAY}},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        AppointmentMessage other = {{"a"}, {.state = c->other, .start = NOW}};
        AppointmentMessage since = {{"a"}, c->since};
        other.message.attempted_at = NOW - 2 * DAY;
        since.message.attempted_at = NOW - DAY;
        g_autoptr(GArray) group = g_array_new(FALSE, FALSE, sizeof other);
        g_array_append_val(group, other);
        g_autoptr(GArray) patients = g_array_copy(group);
        g_array_append_val(patients, since);
        Message message = {.state = STATE_QUEUED, .expires_at = NOW};
        same_day_combine(&message, same_day_state(group, patients, NEVER), false, NOW - HOUR);
        expect_equal(c->name, message.state, c->then);
        expect_equal(c->name, message.reason == REASON_COMBINED, c->then == STATE_SKIPPED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_budget_warns_and_then_stops_sms),
        cmocka_unit_test(tenants_share_1500_jobs_for_each_provider),
        cmocka_unit_test(messages_that_say_the_same_form_a_group),
        cmocka_unit_test(a_patient_gets_one_message_for_the_day),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
