/* Which of a patient's words was written last. */
#include "processor/providers/provider.h"
#include "processor/rules/replies/word_order.h"
#include "tests/unit/table.h"

#define YEAR (365 * DAY)

static void the_word_that_was_written_last_wins_unless_a_clock_is_wrong(void **state)
{
    /* clang-format off */
    static const struct Case {
        const char *name;
        WordTime last;
        WordTime word;
        WordOrder order;
    } CASES[] = {
        {"the first", {0}, {NOW - YEAR, NOW}, WORD_NEWEST},
        {"in order", {NOW - HOUR, NOW}, {NOW - MINUTE, NOW + 1}, WORD_NEWEST},
        {"reversed", {NOW - MINUTE, NOW}, {NOW - HOUR, NOW + 1}, WORD_OVERTAKEN},
        {"a second older", {NOW - SECOND, NOW}, {NOW - 2 * SECOND, NOW + 1}, WORD_OVERTAKEN},
        {"a fraction older", {NOW - 1, NOW}, {NOW - 2, NOW + 1}, WORD_OVERTAKEN},
        {"the same second", {NOW, NOW}, {NOW, NOW + 1}, WORD_NEWEST},
        {"with no time", {NOW, NOW}, {NEVER, NOW + 1}, WORD_NEWEST},
        {"before one with no time came", {NEVER, NOW}, {NOW - MINUTE, NOW + 1}, WORD_OVERTAKEN},
        {"in the second that it came", {NEVER, NOW + 900}, {NOW, NOW + 999}, WORD_NEWEST},
        {"a slow clock", {NOW - YEAR, NOW}, {NOW - YEAR + MINUTE, NOW + MINUTE}, WORD_NEWEST},
        {"a slow clock, reversed", {NOW - YEAR, NOW}, {NOW - YEAR - MINUTE, NOW + 1}, WORD_OVERTAKEN},
        {"a fast clock, reversed", {NOW + YEAR, NOW}, {NOW + YEAR - MINUTE, NOW + 1}, WORD_OVERTAKEN},
        {"a fast clock put right", {NOW + YEAR, NOW}, {NOW + MINUTE, NOW + MINUTE}, WORD_NEWEST},
        {"or nearly right", {NOW + YEAR, NOW}, {NOW + HOUR, NOW + MINUTE}, WORD_NEWEST},
        {"a clock that was reset", {NOW, NOW}, {NOW - YEAR, NOW + DAY}, WORD_DOUBTFUL},
        {"and a week later", {NOW, NOW}, {NOW - YEAR, NOW + 7 * DAY + 1}, WORD_NEWEST},
    };
    /* clang-format on */
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++)
        expect_equal(c->name, word_order(c->word, c->last), c->order);
}

static void only_a_stop_is_heeded_in_doubt(void **state)
{
    assert_true(word_is_heeded(WORD_DOUBTFUL, true));
    assert_false(word_is_heeded(WORD_DOUBTFUL, false));
    assert_false(word_is_heeded(WORD_OVERTAKEN, true));
}

static void each_providers_way_of_writing_a_time_is_read(void **state)
{
    static const char *const NOONS[] = {"1800003600", "2027-01-15T09:00:00Z", "2027-01-15 09:00:00",
                                        "2027-01-15T12:00:00.000+03:00"};
    static const char *const UNREADABLE[] = {"", "%T", "0", "-5", "10:01"};
    for (size_t i = 0; i < G_N_ELEMENTS(NOONS); i++)
        expect_equal(NOONS[i], provider_read_time(NOONS[i]), NOW);
    for (size_t i = 0; i < G_N_ELEMENTS(UNREADABLE); i++)
        expect_equal(UNREADABLE[i], provider_read_time(UNREADABLE[i]), NEVER);
    expect_equal("none", provider_read_time(NULL), NEVER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_word_that_was_written_last_wins_unless_a_clock_is_wrong),
        cmocka_unit_test(only_a_stop_is_heeded_in_doubt),
        cmocka_unit_test(each_providers_way_of_writing_a_time_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
