/* When an answer that staff have typed goes after all, and when it stays dropped. */
#include "processor/rules/plan/plan.h"
#include "tests/unit/table.h"

static void only_a_wrong_clocks_verdict_is_taken_back(void **state)
{
    static const struct Case {
        const char *name;
        Reason waiting_for;
        bool opts_out;
        Duration ahead;
        Duration later;
        const char *expected;
    } CASES[] = {
        {"the clock ran ahead", REASON_NONE, false, 3 * DAY, MINUTE, "scheduled"},
        {"and its provider was down", REASON_PROVIDER_UNAVAILABLE, false, 3 * DAY, MINUTE,
         "scheduled"},
        {"its time really ran out", REASON_NONE, false, 7 * HOUR, 8 * HOUR, "skipped"},
        {"the patient stopped, and started again", REASON_NONE, true, 0, MINUTE, "skipped"},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    Instant now = zone_from_wall(tenant->zone, at("2027-03-01T12:00"));
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
        hear_event(appointment, "2027-03-01T11:00", EVENT_CREATED, "2027-03-20T15:00");
        Id reply = id_random();
        const StaffAnswer answer = {.text = (char *)"Beside the market.", .by = (char *)"desk"};
        assert_true(plan_answer(appointment, &reply, NULL, &answer, now, NULL));
        const StaffAnswer *kept = appointment->answers->pdata[0];
        Message *message = appointment_find_message(appointment, &kept->message_id);
        message->waiting_for = c->waiting_for;

        if (c->opts_out)
            message_skip(message, REASON_OPTED_OUT);
        plan_messages(appointment, (Occasion){.now = now + c->ahead});
        expect_text(c->name, state_name(message->state), "skipped");
        plan_messages(appointment, (Occasion){.now = now + c->later, .after_change = true});
        expect_text(c->name, state_name(message->state), c->expected);
        expect_equal(c->name, message->by_hand, message_is_waiting(message));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_wrong_clocks_verdict_is_taken_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
