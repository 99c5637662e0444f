/* Which of a patient's return dates are visits. */
#include "plugin-agent/openmrs/return_fates.h"
#include "tests/unit/table.h"

enum {
    CONSULTATION = 5096,
    REFILL = 162549,
    ART = 1,
    TB = 2,
    MOST_DATES = 4,
};

#define STANDS .fate = FATE_STANDS
#define NO_VISIT .fate = FATE_NO_VISIT
#define KEPT_ON(day) .fate = FATE_KEPT_EARLY, .kept_on = (day)

/* clang-format off */
static const struct {
    const char *name;
    FormDate dates[MOST_DATES]; /* encounter, kind, written on, concept, due on, and the outcome */
} CASES[] = {
    {"came on the day", {{1, ART, 10, CONSULTATION, 40, STANDS}, {2, ART, 40, CONSULTATION, 70, STANDS}}},
    {"came early", {{1, ART, 10, CONSULTATION, 40, KEPT_ON(25)}, {2, ART, 25, CONSULTATION, 70, STANDS}}},
    {"came early, and got no date", {{1, ART, 10, CONSULTATION, 40, KEPT_ON(25)}, {2, ART, 25, 0, 0, NO_VISIT}}},
    {"came for other care", {{1, ART, 10, CONSULTATION, 40, STANDS}, {2, TB, 25, CONSULTATION, 30, STANDS}}},
    {"came for a refill", {{1, ART, 10, CONSULTATION, 190, STANDS}, {1, ART, 10, REFILL, 40, KEPT_ON(38)},
                           {2, ART, 38, REFILL, 70, STANDS}}},
    {"both dates on one day", {{1, ART, 10, CONSULTATION, 40, STANDS}, {1, ART, 10, REFILL, 40, NO_VISIT}}},
    {"one of those is replaced", {{1, ART, 10, CONSULTATION, 40, STANDS}, {1, ART, 10, REFILL, 40, NO_VISIT},
                                  {2, ART, 20, CONSULTATION, 90, STANDS}}},
    {"the date is repeated", {{1, ART, 10, CONSULTATION, 40, STANDS}, {2, ART, 25, CONSULTATION, 40, NO_VISIT}}},
    {"changed, and changed back", {{1, ART, 10, CONSULTATION, 40, STANDS}, {2, ART, 15, CONSULTATION, 60, KEPT_ON(20)},
                                   {3, ART, 20, CONSULTATION, 40, NO_VISIT}}},
    {"corrected on a second form", {{1, ART, 10, CONSULTATION, 40, NO_VISIT}, {2, ART, 10, CONSULTATION, 41, STANDS, .corrects = 1}}},
    {"a second form with no date", {{1, ART, 10, CONSULTATION, 40, STANDS}, {2, ART, 10, 0, 0, NO_VISIT}}},
    {"a date for each drug", {{1, ART, 10, REFILL, 70, NO_VISIT}, {1, ART, 10, REFILL, 40, STANDS}}},
    {"slips of the keyboard", {{1, ART, 10, CONSULTATION, 10, NO_VISIT}, {2, TB, 10, CONSULTATION, 9000, NO_VISIT}}},
};
/* clang-format on */

static void each_date_has_its_fate(void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        FormDate dates[MOST_DATES];
        size_t count = 0;
        for (; count < MOST_DATES && CASES[i].dates[count].encounter != 0; count++) {
            dates[count] = CASES[i].dates[count];
            dates[count].fate = dates[count].fate == FATE_STANDS ? FATE_NO_VISIT : FATE_STANDS;
            dates[count].kept_on = 0;
        }
        return_fates_decide(dates, count);
        for (size_t j = 0; j < count; j++) {
            expect_equal(CASES[i].name, dates[j].fate, CASES[i].dates[j].fate);
            expect_equal(CASES[i].name, dates[j].kept_on, CASES[i].dates[j].kept_on);
            expect_equal(CASES[i].name, dates[j].corrects, CASES[i].dates[j].corrects);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_date_has_its_fate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
