#include "processor/rules/contact/channel.h"
#include "processor/rules/contact/numbering_changes.h"
#include "tests/unit/table.h"

#include <string.h>

static void a_number_is_read_rightly_or_not_at_all(void **state)
{
    static const char *const CASES[][3] = {
        {"KE", "711300011.0", "+254711300011"},
        {"KE", "254711300011,00", "+254711300011"},
        {"KE", "0711.300.000", "+254711300000"},
        {"KE", "0711300.000", "+254711300000"},
        {"BD", "1712300011.0", "+8801712300011"},
        {"ID", "812345678.0", ""},
        {"KE", "71130001.0", ""},
        {"KE", "0711 300 01.0", ""},
        {"KE", "7113000.00", ""},
        {"BD", "171230001.0", ""},
        {"BD", "+1712300011.0", ""},
        {"BR", "(11) 98123.0000", "+5511981230000"},
        {"BD", "17123000110", ""},
        {"KE", "7113000110", ""},
        {"KE", "7.1130002E8", ""},
        {"KE", "2,54711e+11", ""},
        {"ID", "8.12345678E9", ""},
        {"KE", "7.11300021E8", "+254711300021"},
        {"KE", "07/45123456", ""},
        {"KE", "256772000001", "+256772000001"},
        {"KE", "020 2345678 0711300030", "+254711300030"},
        {"KE", "020 2345678 / 0711300030", "+254711300030"},
        {"BJ", "01 97 12 30 01", "+2290197123001"},
        {"BJ", "97 12 30 01", "+2290197123001"},
        {"BJ", "229 01 97 12 30 01", "+2290197123001"},
        {"KE", "00229 97123001", "+2290197123001"},
        {"BJ", "01 97 12 30", ""},
        {"BR", "(11) 8123-0002", "+5511981230002"},
        {"BR", "(11) 98123-0002", "+5511981230002"},
        {"BR", "(11) 3123-0002", "+551131230002"},
        {"MX", "+52 1 222 123 4567", "+522221234567"},
        {"KE", "0711\t300006", "+254711300006"},
        {"KE", "0711\uFE0F300006", "+254711300006"},
        {"KE", "0711\r\n3\uFE0F\u20E300006", "+254711300006"},
        {"KE", "\uFEFF0711\u00AD300\u2212006", "+254711300006"},
        {"UG", "＋２５４（７１１）３００００６", "+254711300006"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Contact contact = contact_of(&(Facts){.phone = (char *)CASES[i][1]}, CASES[i][0]);
        expect_text(CASES[i][1], contact.phone.text, CASES[i][2]);
        expect_equal(CASES[i][1], contact.phone_mistyped, *CASES[i][2] == '\0');
    }
}

static void a_landline_gets_no_sms(void **state)
{
    Facts facts = {.phone = (char *)"020 2345678"};
    Contact alone = contact_of(&facts, "KE");
    assert_string_equal(alone.phone.text, "+254202345678");
    assert_null(channel_address(CHANNEL_SMS, &alone));
    facts.alternate_phone = (char *)"0711300030";
    Contact both = contact_of(&facts, "KE");
    assert_string_equal(channel_address(CHANNEL_SMS, &both), "+254711300030");
    assert_string_equal(both.other_phones[0].text, "+254202345678");
    assert_true(phone_read("21 30 12 34", "BJ").is_landline);
    assert_false(phone_read("712 300 0110", "US").is_landline);
}

static void a_providers_sender_needs_no_known_range(void **state)
{
    assert_string_equal(phone_read_international("+2290197123003").text, "+2290197123003");
    assert_string_equal(phone_read_international("+22997123003").text, "+2290197123003");
    assert_string_equal(phone_read_international("+999 1234 5678").text, "+99912345678");
    assert_string_equal(phone_read_international("+22384").text, "");
}

static void an_operator_adds_ranges_and_rewrites(void **state)
{
    static const char *const WRONG[] = {
        "mobil +254xxxxxxxxx",
        "mobile 07xxxxxxxx",
        "mobile +254[9-1]xxxxxxxx",
        "rewrite +2547xxxxxxxx +2541xxxxxxx",
        "rewrite +229019xxxxxxx +2299xxxxxxx",
    };
    assert_true(numbering_changes_set("\uFEFFMobile  +229029XXXXXXX # new\r\n\r\n"
                                      " rewrite\t+229019xxxxxxx +229029xxxxxxx\r\n",
                                      NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(WRONG); i++)
        expect_equal(WRONG[i], numbering_changes_set(WRONG[i], NULL), false);
    assert_string_equal(phone_read("97 12 30 01", "BJ").text, "+2290297123001");
    g_autoptr(GPtrArray) spellings = numbering_changes_spellings("+2290197123001");
    g_autofree char *all = text_join(spellings, " ");
    assert_string_equal(all, "+2290297123001 +2290197123001 +22997123001");
    assert_true(numbering_changes_set("", NULL));
}

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

static void add_junk(GRand *random, GString *typed)
{
    static const char *const ANYWHERE[] = {" ", "\t", "\n", "-", ".", ",",      "/",      "(", ")",
                                           "x", "O",  "?",  "#", "'", "\uFE0F", "\u200B", "☎"};
    static const char *const AFTER[] = {".0",   ".00", ",0",     ".000000",      " 2",
                                        "-1",   ".5",  " ext 4", " x12",         "/2",
                                        " (2)", "E8",  "e+11",   " ID 12345678", "\t0"};
    static const char *const BEFORE[] = {"'", "=", "tel:", "1: ", "#2/", "mama "};
    if (g_rand_boolean(random)) {
        g_string_append(typed, PICK(random, AFTER));
    } else {
        /* From the right, so that no character is cut in two. */
        for (gssize at = (gssize)typed->len; at >= 0; at--)
            if (g_rand_int_range(random, 0, 6) == 0)
                g_string_insert(typed, at, PICK(random, ANYWHERE));
    }
    if (g_rand_int_range(random, 0, 4) == 0)
        g_string_prepend(typed, PICK(random, BEFORE));
}

static void junk_never_makes_another_valid_number(void **state)
{
    static const char *const SHAPES[][2] = {
        {"KE", "07########"},   {"KE", "7########"},  {"KE", "+2547########"}, {"KE", "020#######"},
        {"BD", "17########"},   {"BJ", "0197######"}, {"BJ", "97######"},      {"BR", "118#######"},
        {"BR", "1199#######"},  {"IN", "98########"}, {"NG", "0803#######"},   {"ID", "812#######"},
        {"UG", "25677#######"}, {"HT", "34######"},   {"ET", "91#######"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(20270115);
    const int rounds = 8000;
    int still_read = 0;
    for (int round = 0; round < rounds; round++) {
        const char *const *shape = PICK(random, SHAPES);
        g_autoptr(GString) typed = g_string_new(shape[1]);
        for (char *at = typed->str; (at = strchr(at, '#')) != NULL;)
            *at = (char)('0' + g_rand_int_range(random, 0, 10));
        Phone clean = phone_read(typed->str, shape[0]);
        add_junk(random, typed);
        Phone read = phone_read(typed->str, shape[0]);
        if (!clean.is_valid || !read.is_valid)
            continue;
        expect_text(typed->str, read.text, clean.text);
        still_read++;
    }
    assert_true(still_read > rounds / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_is_read_rightly_or_not_at_all),
        cmocka_unit_test(a_landline_gets_no_sms),
        cmocka_unit_test(a_providers_sender_needs_no_known_range),
        cmocka_unit_test(an_operator_adds_ranges_and_rewrites),
        cmocka_unit_test(junk_never_makes_another_valid_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
