/* When the centre doubts its clock or a change, and what a doubt stops: docs/holds.md. */
#include "processor/rules/hold/doubts.h"
#include "tests/unit/table.h"

static void a_site_bears_witness_to_the_clock(void **state)
{
    static const struct Case {
        const char *name;
        Duration jump;
        Duration error;
        Duration usual_error;
        Witness witness;
    } CASES[] = {
        {"a real outage", 2 * DAY, SECOND, 0, WITNESS_AGREES},
        {"a site that was always wrong", 2 * DAY, 3 * HOUR, 3 * HOUR, WITNESS_AGREES},
        {"ours has jumped", 30 * DAY, -30 * DAY, 0, WITNESS_DISAGREES},
        {"ours has gone back", -30 * DAY, 30 * DAY, 0, WITNESS_DISAGREES},
        {"the power cut reset the site's", 2 * DAY, -9000 * DAY, 0, WITNESS_SILENT},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++)
        expect_equal(c->name, centre_clock_witness(c->jump, c->error, c->usual_error), c->witness);
}

static void a_jump_is_believed_only_on_evidence(void **state)
{
    enum {
        USUAL = 30 * SECOND,
        METERED = 6 * MINUTE
    };
    static const struct Case {
        const char *name;
        Duration jump;
        Witnesses witnesses;
        Duration doubted_for;
        ClockVerdict verdict;
    } CASES[] = {
        {"a month, and nobody speaks", 30 * DAY, {0, 0, USUAL}, DAY, CLOCK_DOUBTED},
        {"a month, and a site agrees", 30 * DAY, {1, 0, USUAL}, MINUTE, CLOCK_CONFIRMED},
        {"the first does not decide alone", 30 * DAY, {1, 0, USUAL}, SECOND, CLOCK_DOUBTED},
        {"it is outvoted", 30 * DAY, {1, 2, USUAL}, MINUTE, CLOCK_DOUBTED},
        {"a weekend, too soon to say", 3 * DAY, {0, 0, USUAL}, 20 * SECOND, CLOCK_DOUBTED},
        {"a weekend, and nobody speaks", 3 * DAY, {0, 0, USUAL}, MINUTE, CLOCK_ASSUMED},
        {"no metered site has had its turn", 3 * DAY, {0, 0, METERED}, 6 * MINUTE, CLOCK_DOUBTED},
        {"they all have", 3 * DAY, {0, 0, METERED}, 10 * MINUTE, CLOCK_ASSUMED},
        {"a site denies the weekend", 3 * DAY, {0, 1, USUAL}, DAY, CLOCK_DOUBTED},
        {"once assumed it stays so", 0, {0, 0, USUAL}, DAY, CLOCK_ASSUMED},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++)
        expect_equal(c->name, centre_clock_judge(c->jump, c->witnesses, c->doubted_for),
                     c->verdict);
}

static void a_mass_change_is_many_and_a_large_share_at_once(void **state)
{
    static const struct Case {
        const char *name;
        int64_t changes;
        Duration apart;
        int64_t unchanged;
        bool held;
    } CASES[] = {
        {"no WHERE", 2500, 0, 0, true},
        {"just enough of both", 200, SECOND, 600, true},
        {"one doctor's day", 199, 0, 0, false},
        {"a large hospital's busy hour", 200, 0, 601, false},
        {"a week's changes that arrive together", 2500, 4 * MINUTE, 0, false},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Instant));
        for (int i = 0; i < c->changes; i++)
            g_array_append_vals(changes, &(Instant){NOW + i * c->apart}, 1);
        expect_equal(c->name, mass_change_find(tenant, changes, c->unchanged).until != NEVER,
                     c->held);
    }
    const Hold hold = {.visits = 200};
    assert_false(mass_change_is_undone(tenant, &hold, 199));
    assert_true(mass_change_is_undone(tenant, &hold, 20));
}

static bool note(Appointment *appointment, const char *when, EventType type, const char *start)
{
    Instant before = mass_change_standing_start(appointment);
    hear_event(appointment, when, type, start);
    return mass_change_note(appointment, before, appointment->heard_at, NULL,
                            appointment->heard_at);
}

static void a_change_that_is_undone_no_longer_counts(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) visit = appointment_new(tenant, "a");
    assert_false(note(visit, "2027-03-01T12:00", EVENT_CREATED, "2027-03-10T15:00"));
    assert_false(note(visit, "2027-03-01T12:01", EVENT_UPDATED, "2027-03-10T15:00"));
    assert_true(note(visit, "2027-03-01T12:02", EVENT_UPDATED, "2020-03-10T15:00"));
    assert_true(note(visit, "2027-03-01T12:03", EVENT_CANCELLED, "2027-03-10T15:00"));
    assert_int_not_equal(visit->changed_at, NEVER);
    assert_true(note(visit, "2027-03-01T12:04", EVENT_UPDATED, "2027-03-10T15:00"));
    assert_int_equal(visit->changed_at, NEVER);
}

static void a_past_visit_counts_if_it_is_moved_into_the_future(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) visit = appointment_new(tenant, "a");
    assert_false(note(visit, "2027-03-01T12:00", EVENT_CREATED, "2027-02-26T15:00"));
    assert_false(note(visit, "2027-03-01T12:01", EVENT_UPDATED, "2027-02-27T15:00"));
    assert_true(note(visit, "2027-03-01T12:02", EVENT_UPDATED, "2027-03-02T09:00"));
    assert_int_not_equal(visit->changed_at, NEVER);
    assert_true(note(visit, "2027-03-01T12:03", EVENT_UPDATED, "2027-02-27T15:00"));
    assert_int_equal(visit->changed_at, NEVER);
}

static void a_hold_stops_what_it_touches_and_no_more(void **state)
{
    static const struct Case {
        const char *name;
        Hold hold;
        Duration lag;
        Duration queued_for;
        bool by_hand;
        bool held;
    } CASES[] = {
        {"its own site is catching up",
         {.tenant_id = "clinic", .cause = HOLD_SITE_CATCHING_UP},
         .held = true},
        {"another is", {.tenant_id = "other", .cause = HOLD_SITE_CATCHING_UP}, .held = false},
        {"released",
         {.tenant_id = "clinic", .cause = HOLD_TWO_AGENTS, .released = true},
         .held = false},
        {"a restore", {.cause = HOLD_RESTORE}, .held = true},
        {"by hand", {.cause = HOLD_RESTORE}, .by_hand = true},
        {"other visits were changed",
         {.tenant_id = "clinic", .cause = HOLD_MASS_CHANGE},
         .held = false},
        {"the job lay through an outage", {.cause = HOLD_UNREAD_EVENTS}, HOUR, HOUR, .held = true},
        {"cleared just now, behind a backlog", {.cause = HOLD_UNREAD_EVENTS}, HOUR, .held = false},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_auto(Doubts) doubts = {
            .now = NOW,
            .inbound.shards[FIRST_SHARD] = {.read_through = NOW - c->lag, .advanced_at = NOW},
            .database_is_current = true,
            .holds = g_array_new(FALSE, FALSE, sizeof(Hold))};
        g_array_append_val(doubts.holds, c->hold);
        Message message = {.state = STATE_QUEUED,
                           .wake_at = NOW - c->queued_for,
                           .expires_at = NOW + DAY,
                           .by_hand = c->by_hand};
        expect_equal(c->name, doubts_put_back(&doubts, appointment, &(Site){0}, &message), c->held);
        expect_equal(c->name, message.state, c->held ? STATE_SCHEDULED : STATE_QUEUED);
    }
}

static void a_doubled_job_leaves_a_parked_message_for_its_provider_to_wake(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    g_auto(Doubts) doubts = {
        .now = NOW,
        .inbound.shards[FIRST_SHARD] = {.read_through = NOW, .advanced_at = NOW},
        .database_is_current = true,
        .holds = g_array_new(FALSE, FALSE, sizeof(Hold))};
    Message message = {.expires_at = NOW + DAY};
    message_park(&message, "sms", message.expires_at);
    assert_true(doubts_put_back(&doubts, appointment, &(Site){0}, &message));
    expect_text("parked on", message.parked_on, "sms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_site_bears_witness_to_the_clock),
        cmocka_unit_test(a_jump_is_believed_only_on_evidence),
        cmocka_unit_test(a_mass_change_is_many_and_a_large_share_at_once),
        cmocka_unit_test(a_change_that_is_undone_no_longer_counts),
        cmocka_unit_test(a_past_visit_counts_if_it_is_moved_into_the_future),
        cmocka_unit_test(a_hold_stops_what_it_touches_and_no_more),
        cmocka_unit_test(a_doubled_job_leaves_a_parked_message_for_its_provider_to_wake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
