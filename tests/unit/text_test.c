/* Segments, phone numbers and the words of messages. */
#include "tests/unit/support.h"

#include "common/base/text.h"
#include "processor/rules/text/compose.h"
#include "processor/rules/text/segments.h"

static int segments_of(const char *unit, int count, const char *tail)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append(text, unit);
    return segments_count(g_string_append(text, tail)->str);
}

static void segments_are_counted_exactly(void **state)
{
    assert_int_equal(segments_of("a", 160, ""), 1);
    assert_int_equal(segments_of("a", 161, ""), 2);
    assert_int_equal(segments_of("a", 306, ""), 2);
    assert_int_equal(segments_of("a", 307, ""), 3);
    assert_int_equal(segments_of("a", 159, "€"), 2);
    assert_int_equal(segments_of("न", 70, ""), 1);
    assert_int_equal(segments_of("न", 134, ""), 2);
    assert_int_equal(segments_of("न", 135, ""), 3);
    assert_int_equal(segments_of("a", 70, "ç"), 2);
    /* Two-unit characters are not split, so a part holds one unit less. */
    assert_int_equal(segments_of("€", 153, ""), 3);
    assert_int_equal(segments_of("😀", 67, ""), 3);
}

static void numbers_are_read_as_clerks_type_them(void **state)
{
    static const char *const SAME[] = {
        "0700 000001",
        "+254 0700000001",
        "254700000001",
        "700000001",
        "0700000001 / 0700000002",
        "0700000001 0700000002",
        "0700-000001 (mother)",
        "00254 700 000001",
        "०७००००० ००१",
        "N/A, 0700000001",
        "ID 12345678 / 0700000001",
    };
    static const char *const NONE[] = {"N/A", "0000000000", "", "07001", "0700 / 000001", "-"};
    for (size_t i = 0; i < G_N_ELEMENTS(SAME); i++)
        assert_string_equal(phone_read(SAME[i], "KE").text, "+254700000001");
    for (size_t i = 0; i < G_N_ELEMENTS(NONE); i++)
        assert_string_equal(phone_read(NONE[i], "KE").text, "");
    const Facts digit_short = {.phone = (char *)"070000001",
                               .alternate_phone = (char *)"0700000001"};
    assert_string_equal(contact_of(&digit_short, "KE").phone.text, "+254700000001");
    assert_string_equal(phone_read("00256 772 000001", "KE").text, "+256772000001");
}

static void the_date_is_the_clinics_own(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("name=Clinic");
    Instant start = at("2027-03-09T22:30Z");
    const Facts facts = {.patient_name = (char *)"Name", .service = (char *)"HIV"};
    const Appointment example = {.tenant = tenant, .rules = &tenant->rules, .facts = facts};
    g_autofree char *text = compose_text(&example, "reminder", start, start - DAY);
    assert_string_equal(text,
                        "Clinic: a reminder of your appointment on Wednesday, 10 March at 01:30.");
}

static void latin_texts_fit_one_gsm_segment_on_any_date(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("name=St._Example_County_Referral_Hospital");
    const GPtrArray *templates = templates_built_in();
    for (guint i = 0; i < templates->len; i++) {
        const Template *template = templates->pdata[i];
        assert_null(templates_missing(NULL, template->language));
        if (text_list_has("am, ne", template->language))
            continue;
        const Appointment example = {
            .tenant = tenant, .rules = &tenant->rules, .facts.language = template->language};
        for (Instant start = at("2027-01-01T12:00Z"); start < at("2028-01-01T12:00Z");
             start += 4 * DAY) {
            g_autofree char *text = compose_text(&example, template->name, start, start);
            assert_true(segments_fit_gsm(text));
            assert_int_equal(segments_count(text), 1);
        }
    }
}

static void a_missing_value_takes_its_words_with_it(void **state)
{
    const char *values[PLACEHOLDER_COUNT] = {[PLACEHOLDER_DATE] = "[{name}]"};
    g_autofree char *text = template_fill("[Dear {name},] come [at {time}] on {date}.", values);
    assert_string_equal(text, "come on [{name}].");
    assert_null(templates_parse("[en]\nreminder = at {time}", NULL));
    assert_null(templates_parse("[en]\nreminder = {patient}", NULL));
    assert_null(templates_parse("[en]\nreminder = [open", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(segments_are_counted_exactly),
        cmocka_unit_test(numbers_are_read_as_clerks_type_them),
        cmocka_unit_test(the_date_is_the_clinics_own),
        cmocka_unit_test(latin_texts_fit_one_gsm_segment_on_any_date),
        cmocka_unit_test(a_missing_value_takes_its_words_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
