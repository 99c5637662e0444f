#include "processor/rules/text/date_style.h"

#include "common/base/text.h"
#include "processor/rules/text/bikram_sambat.h"
#include "processor/rules/text/date_words.h"
#include "processor/rules/text/template.h"

#define DAY_PERIODS 4

static const char *const CALENDARS[DATES_COUNT] = {"gregorian", "ethiopic", "persian",
                                                   BIKRAM_SAMBAT};
static const char *const CLOCKS[HOURS_COUNT] = {"24", "12", "ethiopian", "swahili"};

/* From midnight, six hours each. */
static const char AMHARIC_PERIODS[] = "ሌሊት, ጥዋት, ከሰዓት, ማታ";

static const struct {
    const char *latin;
    const char *devanagari;
} BIKRAM_MONTHS[] = {
    {"Baisakh", "बैशाख"}, {"Jestha", "जेठ"}, {"Asar", "असार"},     {"Shrawan", "साउन"},
    {"Bhadra", "भदौ"},   {"Asoj", "असोज"}, {"Kartik", "कात्तिक"}, {"Mangsir", "मंसिर"},
    {"Poush", "पुस"},     {"Magh", "माघ"},  {"Falgun", "फागुन"},   {"Chaitra", "चैत"},
};

bool date_style_check(const char *key, const char *value, GError **error)
{
    if (text_equal(key, "calendar") && text_index(CALENDARS, DATES_COUNT, value) < 0)
        return fail(error, ERROR_INVALID,
                    "calendar is one of gregorian, ethiopic, persian and " BIKRAM_SAMBAT);
    if (text_equal(key, "clock") && text_index(CLOCKS, HOURS_COUNT, value) < 0)
        return fail(error, ERROR_INVALID, "clock is one of 24, 12, ethiopian and swahili");
    g_autoptr(GPtrArray) words = text_split_list(value);
    if (text_equal(key, "day_periods") && words->len != DAY_PERIODS)
        return fail(error, ERROR_INVALID,
                    "day_periods lists four words: for night, morning, afternoon and evening");
    return true;
}

/* A clinic that wrote its own reminder wrote it for the dates that it asked for, not for ours. */
static const char *stated(const GPtrArray *own, const char *language, const char *key,
                          const char *otherwise)
{
    const Template *found = templates_find_among(own, language, "reminder") != NULL
                                ? templates_find_among(own, language, key)
                                : templates_find(own, language, key);
    return found != NULL ? found->text : otherwise;
}

DateStyle date_style_of(const GPtrArray *own, const char *language, const char *region)
{
    const char *calendar = stated(own, language, "calendar", CALENDARS[DATES_GREGORIAN]);
    const char *clock = stated(own, language, "clock", CLOCKS[HOURS_24]);
    return (DateStyle){
        .own = own,
        .language = language,
        .region = region,
        .calendar = (DateSystem)text_index(CALENDARS, DATES_COUNT, calendar),
        .clock = (HourSystem)text_index(CLOCKS, HOURS_COUNT, clock),
        .day_periods = stated(own, language, "day_periods", AMHARIC_PERIODS),
    };
}

static char *bikram_date(const DateStyle *style, Instant wall, bool with_year)
{
    g_autofree char *weekday = date_words_weekday(style->language, wall);
    bool devanagari = g_unichar_get_script(g_utf8_get_char(weekday)) == G_UNICODE_SCRIPT_DEVANAGARI;
    BikramDate date;
    if (!bikram_sambat_date(style->own, wall, &date)) {
        g_autofree char *gregorian =
            date_words_day(style->language, CALENDARS[DATES_GREGORIAN], wall, true);
        return g_strdup_printf("%s (%s)", gregorian, devanagari ? "ई.सं." : "AD");
    }
    const char *month =
        devanagari ? BIKRAM_MONTHS[date.month - 1].devanagari : BIKRAM_MONTHS[date.month - 1].latin;
    if (with_year)
        return g_strdup_printf("%s, %d %s %d", weekday, date.day, month, date.year);
    return g_strdup_printf("%s, %d %s", weekday, date.day, month);
}

char *date_style_date(const DateStyle *style, Instant wall, bool with_year)
{
    if (style->calendar == DATES_BIKRAM_SAMBAT)
        return bikram_date(style, wall, with_year);
    /* Afghanistan and Iran name the same months differently. */
    g_autofree char *locale = g_strjoin("_", style->language, style->region, NULL);
    return date_words_day(locale, CALENDARS[style->calendar], wall, with_year);
}

static const char *swahili_period(int hour)
{
    if (hour < 4 || hour >= 19)
        return "usiku";
    if (hour < 7)
        return "alfajiri";
    if (hour < 12)
        return "asubuhi";
    return hour < 16 ? "mchana" : "jioni";
}

char *date_style_time(const DateStyle *style, Instant wall)
{
    Instant of_day = (wall % DAY + DAY) % DAY;
    int hour = (int)(of_day / HOUR);
    int minute = (int)(of_day % HOUR / MINUTE);
    /* Both count from dawn, and without the period's word the hour could be read as ours. */
    int from_dawn = (hour + 5) % 12 + 1;
    if (style->clock == HOURS_SWAHILI)
        return g_strdup_printf("saa %d:%02d %s", from_dawn, minute, swahili_period(hour));
    if (style->clock == HOURS_ETHIOPIAN) {
        g_autoptr(GPtrArray) periods = text_split_list(style->day_periods);
        const char *period = periods->pdata[hour * DAY_PERIODS / 24];
        return g_strdup_printf("%s %d:%02d", period, from_dawn, minute);
    }
    if (style->clock == HOURS_12) {
        g_autofree char *half = date_words_half_of_day(style->language, hour);
        return g_strdup_printf("%d:%02d %s", (hour + 11) % 12 + 1, minute, half);
    }
    return g_strdup_printf("%02d:%02d", hour, minute);
}
