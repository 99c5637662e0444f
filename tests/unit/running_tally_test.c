/* Whatever happens to a site's visits and its cut-off, the running tally equals a count. */
#include "processor/rules/site/running_tally.h"
#include "tests/unit/table.h"

#define VISITS 20

static Instant some_time(GRand *dice)
{
    return NOW + g_rand_int_range(dice, 0, 10) * HOUR;
}

static Tally counted(const TallyEntry *visits, Instant cutoff)
{
    Tally tally = {0};
    for (const TallyEntry *visit = visits; visit < visits + VISITS; visit++) {
        if (visit->term == 0 || (visit->start != NEVER && visit->start < cutoff))
            continue;
        tally.count++;
        tally.digest ^= visit->term;
    }
    return tally;
}

static void move_cutoff(RunningTally *running, const TallyEntry *visits, Instant cutoff)
{
    for (const TallyEntry *visit = visits; visit < visits + VISITS; visit++)
        if (visit->term != 0 && visit->start >= MIN(cutoff, running->cutoff) &&
            visit->start < MAX(cutoff, running->cutoff))
            running_tally_pass(running, cutoff, visit->term);
    running->cutoff = cutoff;
}

static void it_always_equals_a_count(void **state)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    TallyEntry visits[VISITS] = {0};
    RunningTally running = {.cutoff = NOW};
    for (int step = 0; step < 5000; step++) {
        TallyEntry *visit = &visits[g_rand_int_range(dice, 0, VISITS)];
        TallyEntry after = {g_rand_int_range(dice, 0, 8) == 0 ? NEVER : some_time(dice),
                            g_rand_int_range(dice, 0, 4) == 0 ? 0 : g_rand_int(dice)};
        running_tally_replace(&running, *visit, after);
        *visit = after;
        if (g_rand_boolean(dice))
            move_cutoff(&running, visits, some_time(dice));
        assert_int_equal(running.tally.count, counted(visits, running.cutoff).count);
        assert_int_equal(running.tally.digest, counted(visits, running.cutoff).digest);
    }
}

static void it_is_counted_again_each_hour_by_any_clock(void **state)
{
    const RunningTally running = {.counted_at = NOW};
    assert_false(running_tally_is_stale(&running, NOW + HOUR));
    assert_true(running_tally_is_stale(&running, NOW + HOUR + SECOND));
    assert_true(running_tally_is_stale(&running, NOW - DAY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_always_equals_a_count),
        cmocka_unit_test(it_is_counted_again_each_hour_by_any_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
