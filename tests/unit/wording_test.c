/* Respelling for GSM-7, names, calendars, clocks, and what an operator is told of texts. */
#include "tests/unit/table.h"

#include "common/base/embedded.h"
#include "processor/rules/text/compose.h"
#include "processor/rules/text/date_style.h"
#include "processor/rules/text/date_words.h"
#include "processor/rules/text/language.h"
#include "processor/rules/text/spelling.h"
#include "processor/rules/text/text_review.h"

#include <string.h>

#define YEAR_2084 "[Bikram Sambat]\n2084 = 31,31,32,31,31,30,30,30,29,30,30,30\n"

static void expect_within(const char *text, const char *part)
{
    if (text == NULL || strstr(text, part) == NULL)
        expect_text("a part", text, part);
}

static Tenant *tenant_having(const char *key, const char *value)
{
    Tenant *tenant = tenant_with("name=Clinic");
    assert_true(settings_set(tenant->settings, key, value, NULL));
    return tenant;
}

static char *reminder(const Tenant *tenant, Facts facts)
{
    const Appointment example = {.tenant = tenant, .rules = &tenant->rules, .facts = facts};
    Instant start = at("2026-09-11T06:00Z");
    return compose_text(&example, "reminder", start, start);
}

static void texts_are_respelled_only_if_they_then_fit(void **state)
{
    static const struct {
        const char *text;
        const char *plain; /* NULL if unchanged */
        const char *bare;  /* NULL if the same as that */
    } CASES[] = {
        {"St. Mary’s Health Centre", "St. Mary's Health Centre", NULL},
        {"a\u00a0b\u202fc\u200bd\ufeff\u00ad", "a b cd", NULL},
        {"Ng’ang’a Ngʼangʼa", "Ng'ang'a Ng'ang'a", NULL},
        {"Rene\u0301", "René", NULL},
        {"“A” – B…", "\"A\" - B...", NULL},
        {"Miloš’s café, Łódź", NULL, "Milos's café, Lodz"},
        {"Ọ\u0300ṣun", NULL, "Osun"},
        {"● Ngʽang՚a № 5⁃Ĳ 9∶00", "* Ng'ang'a No 5-IJ 9:00", NULL},
        {"Ɗanƙo", NULL, "Danko"},
        {"1½ m² ’", NULL, NULL},
        {"Сара’s š", NULL, NULL},
        {"क्\u200dष – ’", NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const char *expected = CASES[i].plain != NULL ? CASES[i].plain : CASES[i].text;
        g_autofree char *plain = spelling_for_gsm(CASES[i].text, false);
        g_autofree char *bare = spelling_for_gsm(CASES[i].text, true);
        expect_text(CASES[i].text, plain, expected);
        expect_text(CASES[i].text, bare, CASES[i].bare != NULL ? CASES[i].bare : expected);
    }
}

static void a_placeholder_is_no_name(void **state)
{
    static const char *const CASES[][2] = {
        {"UNKNOWN UNKNOWN", "Hello."},
        {"Unknown", "Hello."},
        {"Amina  UNKNOWN", "Hello Amina."},
        {"Ng’ang’a", "Hello Ng'ang'a."},
    };
    g_autoptr(Tenant) tenant = tenant_having("templates", "[en]\nreminder = Hello[ {name}].");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *text = reminder(tenant, (Facts){.patient_name = (char *)CASES[i][0]});
        expect_text(CASES[i][0], text, CASES[i][1]);
    }
}

static void languages_are_known_without_their_accents(void **state)
{
    static const char *const CASES[][2] = {
        {"fr", "Francais"},  {"fr", "FRANC\u0327AIS"}, {"es", "Espanol"},
        {"pt", "portugues"}, {"am", "አማርኛ"},           {"ne", "नेपाली"},
        {"ne", "Nepali"},    {"fr", "Français."},      {"es", "Spanish; Castilian"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        expect_equal(CASES[i][1], language_matches(CASES[i][0], CASES[i][1]), true);
        expect_equal(CASES[i][1], language_matches("en", CASES[i][1]), false);
    }
}

static void dates_are_in_the_calendar_asked_for(void **state)
{
    static const struct {
        DateSystem calendar;
        const char *language;
        const char *region;
        const char *day;
        const char *part;
    } CASES[] = {
        /* Releases of ICU disagree about each of these. */
        {DATES_GREGORIAN, "am", "ET", "2027-01-04T09:00Z", "2027 ጃንዩወሪ 4, ሰኞ"},
        {DATES_GREGORIAN, "om", "ET", "2027-03-02T09:00Z", "Qibxata, Bitooteessa 2, 2027"},
        {DATES_ETHIOPIC, "om", "ET", "2026-10-20T09:00Z", "Qibxata 10 Tekemt 2019"},
        {DATES_GREGORIAN, "tn", "BW", "2027-03-01T09:00Z", "Mosupologo"},
        {DATES_GREGORIAN, "ny", "MW", "2027-03-01T09:00Z", "Monday, 1 March 2027"},
        {DATES_GREGORIAN, "es", "PE", "2027-02-28T23:59Z", "domingo, 28 de febrero de 2027"},
        {DATES_ETHIOPIC, "am", "ET", "2023-09-11T09:00Z", " 6 ጳጉሜን 2015"},
        {DATES_ETHIOPIC, "am", "ET", "2023-09-12T00:00Z", " 1 መስከረም 2016"},
        {DATES_ETHIOPIC, "en", "ET", "2025-01-07T09:00Z", "Tuesday 29 Tahsas 2017"},
        {DATES_PERSIAN, "en", "IR", "2025-03-20T09:00Z", " 30 Esfand 1403"},
        {DATES_PERSIAN, "fa", "IR", "2026-03-21T09:00Z", " 1 فروردین 1405"},
        {DATES_PERSIAN, "fa", "AF", "2026-03-21T09:00Z", " 1 حمل 1405"},
        {DATES_BIKRAM_SAMBAT, "en", "NP", "2024-04-13T00:00Z", "Saturday, 1 Baisakh 2081"},
        {DATES_BIKRAM_SAMBAT, "en", "NP", "2025-04-13T23:59Z", " 31 Chaitra 2081"},
        {DATES_BIKRAM_SAMBAT, "en", "NP", "2026-04-14T09:00Z", " 1 Baisakh 2083"},
        {DATES_BIKRAM_SAMBAT, "ne", "NP", "2026-10-17T09:00Z", " 31 असोज 2083"},
        {DATES_BIKRAM_SAMBAT, "en", "NP", "2027-04-13T09:00Z", " 30 Chaitra 2083"},
        {DATES_BIKRAM_SAMBAT, "en", "NP", "2027-04-14T09:00Z", " 14 April 2027 (AD)"},
        {DATES_BIKRAM_SAMBAT, "ne", "NP", "2027-04-14T09:00Z", "(ई.सं.)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        DateStyle style = date_style_of(NULL, CASES[i].language, CASES[i].region);
        style.calendar = CASES[i].calendar;
        g_autofree char *date = date_style_date(&style, at(CASES[i].day), true);
        expect_within(date, CASES[i].part);
    }
}

static void times_are_on_the_clock_asked_for(void **state)
{
    static const struct {
        HourSystem clock;
        Duration time;
        const char *text;
    } CASES[] = {
        {HOURS_24, 9 * HOUR, "09:00"},
        {HOURS_12, 12 * HOUR + 5 * MINUTE, "12:05 pm"},
        {HOURS_12, 0, "12:00 am"},
        {HOURS_ETHIOPIAN, 0, "ሌሊት 6:00"},
        {HOURS_ETHIOPIAN, 6 * HOUR, "ጥዋት 12:00"},
        {HOURS_ETHIOPIAN, 15 * HOUR + 30 * MINUTE, "ከሰዓት 9:30"},
        {HOURS_ETHIOPIAN, 21 * HOUR, "ማታ 3:00"},
        {HOURS_SWAHILI, 6 * HOUR, "saa 12:00 alfajiri"},
        {HOURS_SWAHILI, 9 * HOUR, "saa 3:00 asubuhi"},
        {HOURS_SWAHILI, 12 * HOUR, "saa 6:00 mchana"},
        {HOURS_SWAHILI, 16 * HOUR, "saa 10:00 jioni"},
        {HOURS_SWAHILI, 19 * HOUR, "saa 1:00 usiku"},
    };
    DateStyle style = date_style_of(NULL, "en", "KE");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        style.clock = CASES[i].clock;
        g_autofree char *text = date_style_time(&style, DAY + CASES[i].time);
        expect_text(CASES[i].text, text, CASES[i].text);
    }
}

static void each_language_has_its_style(void **state)
{
    static const char *const CASES[][3] = {
        {"", "Amharic", "ዓርብ 1 መስከረም ጥዋት 3:00"},
        {"", "ne", " 26 भदौ, 09:00"},
        {"", "sw", "11 Septemba (09:00)"},
        {"[sw]\nclock = Swahili", "sw", "11 Septemba (saa 3:00 asubuhi)"},
        {"[am]\nday_periods = a, b, c, d", "am", " b 3:00"},
        {"[am]\nreminder = {date}[ {time}]", "am", "11"},
        {"[am]\nreminder = {date}[ {time}]", "am", " 09:00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_having("templates", text_or_null(CASES[i][0]));
        g_autofree char *text = reminder(tenant, (Facts){.language = (char *)CASES[i][1]});
        expect_within(text, CASES[i][2]);
    }
}

static void mistaken_styles_and_years_are_refused(void **state)
{
    static const char *const CASES[][2] = {
        {"[ne]\ncalendar = bikram", "line 2: calendar is one of"},
        {"[am]\nclock = 13", "clock is one of"},
        {"[om]\nday_periods = a, b", "four words"},
        {"[bikram-sambat]\n2084 = 31, 31", "twelve"},
        {"[bikram-sambat]\n2084 = 30 30 30 30 30 30 30 30 30 30 30 30", "365"},
        {"[bikram-sambat]\n2027 = 31", "not a Bikram Sambat year"},
        {"[bikram-sambat]\n2085 = 31,31,32,31,31,30,30,30,29,30,30,30", "not 2084"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(templates_parse(CASES[i][0], &error));
        expect_within(error->message, CASES[i][1]);
    }
}

static void an_added_year_ends_the_warning(void **state)
{
    g_autoptr(Tenant) other = tenant_having("language", "am");
    g_autoptr(Tenant) tenant = tenant_having("language", "ne");
    assert_null(text_review_calendar(other, NOW));
    assert_null(text_review_calendar(tenant, at("2026-12-01T00:00Z")));
    g_autofree char *warning = text_review_calendar(tenant, at("2026-12-14T00:00Z"));
    expect_within(warning, "ends on 2027-04-13");

    assert_true(settings_set(tenant->settings, "templates", YEAR_2084, NULL));
    assert_null(text_review_calendar(tenant, NOW));
    DateStyle style = date_style_of(tenant->rules.templates, "ne", "NP");
    g_autofree char *date = date_style_date(&style, at("2027-05-15T09:00Z"), true);
    expect_within(date, " 1 जेठ 2084");
}

static void saving_tells_of_cost_and_of_missing_texts(void **state)
{
    static const char LONG[] = "St. Example County Teaching and Referral Hospital";
    static const struct {
        const char *key;
        const char *value;
        TextRoute route;
        const char *part; /* NULL for no note */
    } CASES[] = {
        {"name", "St. Mary’s Health Centre", {.counts_segments = true}, NULL},
        {"name", "Miloš Clinic", {.counts_segments = true}, "\"š\" (U+0161) in the name"},
        {"name", "Miloš Clinic", {.counts_segments = true, .drop_accents = true}, NULL},
        {"name", "Miloš Clinic", {.counts_segments = false}, NULL},
        {"name", LONG, {.counts_segments = true, .takes_replies = true}, "reminder 2"},
        {"templates", "[hi]\nreminder = a", {0}, "[hi] lacks: changed, cancelled, confirmation"},
        {"templates", "[ne]\nreminder = a", {0}, "calendar = bikram-sambat"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_having(CASES[i].key, CASES[i].value);
        g_autoptr(GPtrArray) notes =
            text_review_notes((Texts){tenant, &tenant->rules, CASES[i].route}, NOW);
        expect_equal(CASES[i].value, notes->len, CASES[i].part != NULL);
        if (CASES[i].part != NULL)
            expect_within(notes->pdata[0], CASES[i].part);
    }
}

extern const EmbeddedFile TEMPLATE_FILES[];

static void every_language_has_a_word_for_every_day(void **state)
{
    static const char *const CALENDARS[] = {"gregorian", "ethiopic", "persian"};
    g_auto(GStrv) keys = g_regex_split_simple("(?m)^weekdays\\[(\\w+)\\]",
                                              embedded_text(TEMPLATE_FILES, "dates.ini"), 0, 0);
    assert_true(g_strv_length(keys) > 400);
    for (guint i = 1; i < g_strv_length(keys); i += 2) {
        /* These days fall in the last month of each calendar, and on a Sunday. */
        static const char *const LAST[] = {"2027-12-26T09:00Z", "2026-09-06T09:00Z",
                                           "2027-03-14T09:00Z"};
        for (size_t j = 0; j < G_N_ELEMENTS(CALENDARS); j++) {
            g_autofree char *day = date_words_day(keys[i], CALENDARS[j], at(LAST[j]), i % 4 == 1);
            assert_null(strpbrk(day, "{};"));
        }
        g_autofree char *half = date_words_half_of_day(keys[i], 23);
        assert_string_not_equal(half, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_are_respelled_only_if_they_then_fit),
        cmocka_unit_test(a_placeholder_is_no_name),
        cmocka_unit_test(languages_are_known_without_their_accents),
        cmocka_unit_test(dates_are_in_the_calendar_asked_for),
        cmocka_unit_test(times_are_on_the_clock_asked_for),
        cmocka_unit_test(each_language_has_its_style),
        cmocka_unit_test(mistaken_styles_and_years_are_refused),
        cmocka_unit_test(an_added_year_ends_the_warning),
        cmocka_unit_test(saving_tells_of_cost_and_of_missing_texts),
        cmocka_unit_test(every_language_has_a_word_for_every_day),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
