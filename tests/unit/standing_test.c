/* What `clinicwire-agent why` makes of an appointment. */
#include "plugin-agent/standing.h"
#include "tests/unit/table.h"

enum {
    UNTRACKED,
    SAME,
    DIFFERENT
};
enum {
    COMING,
    PAST,
    VOIDED,
    EXCLUDED,
    NO_ROW
};

static void only_what_the_broker_has_as_it_is_now_is_confirmed(void **state)
{
    static const struct {
        const char *name;
        int row;
        int copy;
        bool in_outbox;
        Standing expected;
    } CASES[] = {
        {"sent", COMING, SAME, false, STANDING_CONFIRMED},
        {"sent, and since past", PAST, SAME, false, STANDING_CONFIRMED},
        {"the link is down", COMING, SAME, true, STANDING_WAITING},
        {"just booked", COMING, UNTRACKED, false, STANDING_UNREAD},
        {"just edited", COMING, DIFFERENT, true, STANDING_UNREAD},
        {"too old", PAST, UNTRACKED, false, STANDING_OVER},
        {"just voided", VOIDED, SAME, false, STANDING_UNREAD},
        {"voided", VOIDED, UNTRACKED, false, STANDING_VOIDED},
        {"just excluded", EXCLUDED, DIFFERENT, false, STANDING_UNREAD},
        {"excluded while the link is down", EXCLUDED, UNTRACKED, true, STANDING_WAITING},
        {"excluded", EXCLUDED, UNTRACKED, false, STANDING_EXCLUDED},
        {"held back", NO_ROW, SAME, false, STANDING_GONE},
        {"pushed", NO_ROW, UNTRACKED, true, STANDING_WAITING},
        {"mistyped", NO_ROW, UNTRACKED, false, STANDING_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        int row = CASES[i].row;
        const SeenAppointment seen = {.voided = row == VOIDED || row == EXCLUDED,
                                      .excluded_by = row == EXCLUDED ? EXCLUDE_SERVICES : NULL,
                                      .facts.start.at = row == PAST ? NOW - HOUR : NOW + HOUR};
        const Tracked tracked = {.id = CASES[i].copy != UNTRACKED,
                                 .fingerprint =
                                     CASES[i].copy == SAME ? facts_fingerprint(&seen.facts) : 1};
        expect_equal(CASES[i].name,
                     standing_of(row != NO_ROW ? &seen : NULL, tracked, CASES[i].in_outbox, NOW),
                     CASES[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_the_broker_has_as_it_is_now_is_confirmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
