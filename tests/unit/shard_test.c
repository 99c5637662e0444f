/* One shard's backlog holds its own tenants, and no others. */
#include "processor/queues/shard_queues.h"
#include "processor/rules/hold/doubts.h"
#include "tests/unit/table.h"

static ShardProgress lagging(Duration lag)
{
    return (ShardProgress){NOW - lag, NOW - lag, NOW, NEVER};
}

static void a_shard_is_held_by_its_own_queue_and_by_what_the_first_had(void **state)
{
    static const struct Case {
        const char *name;
        Duration first_lag;
        Duration second_lag;
        Instant sorted_at;
        bool awaits_first;
    } CASES[] = {
        {"both keep up", 0, 0, NOW - DAY, false},
        {"the first has a backlog", HOUR, 0, NOW - DAY, false},
        {"it has one itself", 0, HOUR, NOW - DAY, false},
        {"the first has events from before init", HOUR, DAY, NOW - MINUTE, true},
        {"init never finished", 0, DAY, NEVER, true},
        {"init's clock was ahead, and the first has a backlog", HOUR, DAY, NOW + DAY, true},
        {"init's clock was ahead, and the first keeps up", 0, 0, NOW + DAY, false},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_auto(Doubts) doubts = {
            .now = NOW,
            .inbound = {2, {[1] = lagging(c->first_lag), lagging(c->second_lag)}, c->sorted_at},
            .holds = g_array_new(FALSE, FALSE, sizeof(Hold)),
        };
        expect_equal(c->name, doubts_horizon(&doubts, 2), NOW - c->second_lag);
        expect_equal(c->name, doubts_horizon(&doubts, FIRST_SHARD), NOW - c->first_lag);
        expect_equal(c->name, doubts_horizon(&doubts, ALL_SHARDS),
                     NOW - MAX(c->first_lag, c->second_lag));
        expect_equal(c->name, shard_awaits_first(&doubts.inbound, 2, NOW), c->awaits_first);
        expect_equal(c->name, shard_awaits_first(&doubts.inbound, FIRST_SHARD, NOW), false);
    }
}

static void releasing_a_hold_waives_only_the_shards_that_it_held(void **state)
{
    const Hold hold = {
        .cause = HOLD_UNREAD_EVENTS, .released = true, .exempt_shards = shard_set_of(2)};
    g_auto(Doubts) doubts = {.now = NOW, .holds = g_array_new(FALSE, FALSE, sizeof(Hold))};
    g_array_append_val(doubts.holds, hold);
    assert_int_equal(doubts_waived(&doubts, 1), REASON_UNREAD_EVENTS);
    assert_int_equal(doubts_waived(&doubts, 2), REASON_NONE);
    assert_true(hold_concerns(&hold, "busy", 1));
    assert_false(hold_concerns(&hold, "small", 2));

    doubts.inbound = (InboundProgress){2, {[1] = lagging(MINUTE), lagging(0)}, NOW - DAY};
    assert_false(
        doubts_outgrow_release(&doubts, doubts_shards_where(&doubts, doubts_events_are_unread)));
    doubts.inbound.shards[2] = lagging(MINUTE);
    assert_true(
        doubts_outgrow_release(&doubts, doubts_shards_where(&doubts, doubts_events_are_unread)));
}

static void only_a_shards_queue_has_a_number(void **state)
{
    static const struct Case {
        const char *name;
        int shard;
    } CASES[] = {
        {"appointment.inbound", 1},      {"appointment.inbound.2", 2},
        {"appointment.inbound.16", 16},  {"appointment.inbound.17", 0},
        {"appointment.inbound.dead", 0}, {"appointment.inbound.CREATED", 0},
        {"appointment.inbound2", 0},     {"clinical.inbound", 0},
    };
    const CentreConfig config = {.inbound_queue = "appointment.inbound"};
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++)
        expect_equal(c->name, shard_of_queue(&config, c->name), c->shard);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shard_is_held_by_its_own_queue_and_by_what_the_first_had),
        cmocka_unit_test(releasing_a_hold_waives_only_the_shards_that_it_held),
        cmocka_unit_test(only_a_shards_queue_has_a_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
