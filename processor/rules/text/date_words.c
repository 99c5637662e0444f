#include "processor/rules/text/date_words.h"

#include "common/base/embedded.h"
#include "common/base/text.h"

#include <string.h>
#include <unicode/ucal.h>

extern const EmbeddedFile TEMPLATE_FILES[];

/* Other calendars have this one order in every language. */
#define PLAIN_ORDER "{weekday} {day} {month}"
/* The first day of 1970 was a Thursday. */
#define FIRST_WEEKDAY 3

typedef struct {
    int year;
    int month; /* from 0 */
    int day;
} CalendarDay;

static void *load_words(void *unused G_GNUC_UNUSED)
{
    GKeyFile *words = g_key_file_new();
    const char *text = embedded_text(TEMPLATE_FILES, "dates.ini");
    if (!g_key_file_load_from_data(words, text, strlen(text), G_KEY_FILE_KEEP_TRANSLATIONS, NULL))
        g_error("dates.ini does not parse");
    return words;
}

static char *word_of(const char *section, const char *key, const char *locale, int index)
{
    static GOnce once = G_ONCE_INIT;
    gsize count = 0;
    g_auto(GStrv) words = g_key_file_get_locale_string_list(g_once(&once, load_words, NULL),
                                                            section, key, locale, &count, NULL);
    g_assert((gsize)index < count);
    return g_strdup(words[index]);
}

/* ICU's zone data is stale, so it is given the time on the wall as if that were UTC. */
static CalendarDay day_in(const char *calendar, Instant wall)
{
    g_autofree char *locale = g_strconcat("en@calendar=", calendar, NULL);
    UErrorCode status = U_ZERO_ERROR;
    UCalendar *counter = ucal_open(u"UTC", -1, locale, UCAL_DEFAULT, &status);
    ucal_setMillis(counter, (UDate)wall / MILLISECOND, &status);
    const CalendarDay day = {ucal_get(counter, UCAL_YEAR, &status),
                             ucal_get(counter, UCAL_MONTH, &status),
                             ucal_get(counter, UCAL_DATE, &status)};
    ucal_close(counter);
    if (U_FAILURE(status))
        g_error("ICU cannot count days in the %s calendar: %s", calendar, u_errorName(status));
    return day;
}

static char *order_of(const char *locale, const char *calendar, bool with_year)
{
    if (text_equal(calendar, "gregorian"))
        return word_of("order", with_year ? "with_year" : "without_year", locale, 0);
    return g_strdup(with_year ? PLAIN_ORDER " {year}" : PLAIN_ORDER);
}

/* Frees the word. */
static void fill(GString *text, const char *placeholder, char *word)
{
    g_string_replace(text, placeholder, word, 0);
    g_free(word);
}

char *date_words_day(const char *locale, const char *calendar, Instant wall, bool with_year)
{
    CalendarDay day = day_in(calendar, wall);
    g_autofree char *order = order_of(locale, calendar, with_year);
    GString *text = g_string_new(order);
    fill(text, "{weekday}", date_words_weekday(locale, wall));
    fill(text, "{day}", g_strdup_printf("%d", day.day));
    fill(text, "{month}", word_of("months", calendar, locale, day.month));
    fill(text, "{year}", g_strdup_printf("%d", day.year));
    return g_string_free(text, FALSE);
}

char *date_words_weekday(const char *locale, Instant wall)
{
    const Duration week = 7 * DAY;
    Duration since_monday = ((wall + FIRST_WEEKDAY * DAY) % week + week) % week;
    return word_of("week", "weekdays", locale, (int)(since_monday / DAY));
}

char *date_words_half_of_day(const char *locale, int hour)
{
    return word_of("clock", "halves", locale, hour / 12);
}
