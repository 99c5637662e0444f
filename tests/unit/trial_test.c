/* Arms, intervals, and figures that are withheld. */
#include "processor/rules/attendance/turnout.h"
#include "processor/rules/programme/programme.h"
#include "processor/rules/text/template.h"
#include "tests/unit/table.h"

#include <math.h>

/* Newcombe 1998, Statistics in Medicine 17:873, table II; then the counts of Odeny 2012. */
static void intervals_are_the_published_ones(void **state)
{
    static const struct Case {
        Proportion a;
        Proportion b;
        int64_t in_ten_thousandths[3];
    } CASES[] = {
        {{56, 70}, {48, 80}, {2000, 524, 3339}},   {{9, 10}, {3, 10}, {6000, 1705, 8090}},
        {{5, 56}, {0, 29}, {893, -381, 1926}},     {{0, 10}, {0, 20}, {0, -1611, 2775}},
        {{10, 10}, {0, 20}, {10000, 6791, 10000}}, {{387, 592}, {356, 596}, {564, 14, 1110}},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Estimate found = proportion_difference(c->a, c->b);
        assert_int_equal(llround(found.value * 1e4), c->in_ten_thousandths[0]);
        assert_int_equal(llround(found.low * 1e4), c->in_ten_thousandths[1]);
        assert_int_equal(llround(found.high * 1e4), c->in_ten_thousandths[2]);
    }
}

static void arms_are_read_as_typed_and_get_their_shares(void **state)
{
    static const char *const REFUSED[] = {"a",      "a=1,A=2", "a=0,b=1",
                                          "a=50,b", "a=x,b=1", "a,b,c,d,e,f,g"};
    Trial trial = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(REFUSED); i++)
        expect_equal(REFUSED[i], trial_parse_arms(&trial, REFUSED[i], NULL), false);
    assert_true(trial_parse_arms(&trial, " ART = 25% , art-short=75,", NULL));
    g_autofree char *arms = trial_format_arms(&trial);
    assert_string_equal(arms, "art=25,art-short=75");
    int in_second = 0;
    for (uint64_t hash = UINT64_MAX - 1000; hash < UINT64_MAX; hash++)
        in_second += trial_arm_of(&trial, hash);
    assert_int_equal(in_second, 750);
}

static Programme *programme_with(const char *settings)
{
    Programme *programme = programme_new("p");
    g_auto(GStrv) assignments = g_strsplit(settings, "|", -1);
    for (char **assignment = assignments; *assignment != NULL; assignment++)
        assert_true(settings_assign(programme->settings, *assignment, NULL));
    return programme;
}

static void an_arm_varies_only_reminders_and_follow_ups(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Programme) base = programme_with(
        "private=yes|remind=3d|templates=[en]\nreminder = base\nchanged = base\nmissed = base");
    g_autoptr(Programme) arm =
        programme_with("follow_up=2d|notify_changes=no|provider=other|templates=[en]\nreminder = "
                       "arm[ {service}]\nchanged = arm\nmissed = arm");
    MessageRules bases = programme_rules_over(base, &tenant->rules);
    MessageRules rules = programme_rules_as_arm(arm, base, &bases);
    assert_true(rules.notify_changes && !message_rules_name_provider(&rules, "other"));
    assert_int_equal(rules.offsets.before_start[0], 3 * DAY);
    assert_int_equal(rules.follow_up.after_start[0], 2 * DAY);
    assert_string_equal(templates_find(rules.templates, "en", "reminder")->text, "base");
    assert_string_equal(templates_find(rules.templates, "en", "changed")->text, "base");
    assert_string_equal(templates_find(rules.templates, "en", "missed")->text, "arm");
    message_rules_clear(&rules);
    message_rules_clear(&bases);
}

static void no_small_figure_is_shown_or_can_be_worked_out(void **state)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        Turnout turnout = {0};
        for (Attendance part = ATTENDANCE_CAME; part < ATTENDANCE_COUNT; part++)
            turnout_add(&turnout, part, PROMPT_NONE, g_rand_int_range(chance, 0, 1 + round % 30));
        turnout_withhold_small(&turnout);
        int64_t rest = turnout.due;
        int withheld = 0;
        for (Attendance part = ATTENDANCE_CAME; part < ATTENDANCE_COUNT; part++) {
            int64_t shown = turnout.visits[part];
            assert_true(shown == WITHHELD || shown >= SMALLEST_CELL);
            withheld += shown == WITHHELD;
            rest -= MAX(shown, 0);
        }
        assert_true(turnout.due == WITHHELD || withheld == 0 ||
                    (withheld > 1 && rest >= SMALLEST_CELL));
    }
}

static void expect_no_small_remainder(const Turnout *shown, int64_t total, Attendance first,
                                      Attendance end)
{
    int withheld = 0;
    for (Attendance part = first; part < end; part++) {
        withheld += shown->visits[part] == WITHHELD;
        total -= MAX(shown->visits[part], 0);
    }
    assert_true(withheld == 0 || (withheld > 1 && total >= SMALLEST_CELL));
}

static void nor_can_one_with_the_help_of_a_trials_rate(void **state)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (int round = 0; round < 2000; round++) {
        Turnout turnout = {.in_trial = true};
        for (Attendance part = ATTENDANCE_CAME; part < ATTENDANCE_COUNT; part++)
            turnout_add(&turnout, part, PROMPT_NONE, g_rand_int_range(chance, 0, 1 + round % 30));
        if (!turnout_has_safe_rate(&turnout))
            continue;
        Proportion came = turnout_came(&turnout, true);
        turnout_withhold_small(&turnout);
        expect_no_small_remainder(&turnout, came.count, ATTENDANCE_CAME, ATTENDANCE_CANCELLED);
        expect_no_small_remainder(&turnout, came.of - came.count, ATTENDANCE_CANCELLED,
                                  ATTENDANCE_COUNT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_are_the_published_ones),
        cmocka_unit_test(arms_are_read_as_typed_and_get_their_shares),
        cmocka_unit_test(an_arm_varies_only_reminders_and_follow_ups),
        cmocka_unit_test(no_small_figure_is_shown_or_can_be_worked_out),
        cmocka_unit_test(nor_can_one_with_the_help_of_a_trials_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
