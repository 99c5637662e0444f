/* How much of OpenMRS's time the agent takes. */
#include "plugin-agent/pace.h"
#include "tests/unit/table.h"

static void reading_takes_a_twentieth_of_the_time_at_most(void **state)
{
    static const struct {
        const char *name;
        Duration read;
        Duration look_back;
        Duration far_look;
        Duration longest_gap; /* between the starts of two reads */
    } CASES[] = {
        {"a small clinic", 10 * MILLISECOND, 10 * MILLISECOND, 10 * MILLISECOND, 6 * SECOND},
        {"a hospital", 2 * SECOND, 3 * SECOND, MINUTE, 113 * SECOND},
        {"a slow past", 200 * MILLISECOND, 30 * SECOND, 0, 36 * SECOND},
    };
    const AgentConfig config = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Duration busy = 0;
        Instant now = 0;
        Instant next_far_look = 0;
        for (Instant next_look_back = 0; now < 10 * DAY;) {
            Duration took = CASES[i].read;
            if (now >= next_look_back) {
                took += CASES[i].look_back;
                next_look_back = now + took + pace_after_look_back(&config, CASES[i].look_back);
            }
            if (took > CASES[i].read && now >= next_far_look) {
                took += CASES[i].far_look;
                next_far_look = now + took + pace_after_far_look(&config, CASES[i].far_look);
            }
            Duration gap = took + pace_after_read(&config, CASES[i].read);
            expect_equal(CASES[i].name, gap <= CASES[i].longest_gap, true);
            busy += took;
            now += gap;
        }
        expect_equal(CASES[i].name, busy * 20 <= now, true);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_takes_a_twentieth_of_the_time_at_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
