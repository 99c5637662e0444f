#include "processor/rules/sending/price.h"
#include "tests/unit/table.h"

static void a_price_has_an_amount_and_a_currency(void **state)
{
    static const struct {
        const char *name;
        const char *of_three; /* NULL if it is refused */
        const char *currency;
    } CASES[] = {
        {"0.80 KES", "2.400000", "KES"},
        {"usd 0.0079", "0.023700", "USD"},
        {"35UGX", "105.000000", "UGX"},
        {"0 KES", "0.000000", "KES"},
        {"999999.999999 IDR", "2999999.999997", "IDR"},
        {.name = "0.80"},
        {.name = "0,80 KES"},
        {.name = "-1 KES"},
        {.name = "1e3 KES"},
        {.name = "0.0000001 USD"},
        {.name = "KES 1 USD"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Price price = {0};
        bool taken = setting_price(NULL, CASES[i].name, &price, NULL);
        expect_equal(CASES[i].name, taken, CASES[i].of_three != NULL);
        g_autofree char *cost = amount_format(price_of(&price, 3), text_or_null(price.currency));
        expect_text(CASES[i].name, cost, CASES[i].of_three);
        expect_text(CASES[i].name, price.currency, CASES[i].currency);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_price_has_an_amount_and_a_currency)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
