#include "processor/rules/tenant/weekdays.h"

#include "common/base/text.h"
#include "processor/rules/text/date_words.h"

#include <string.h>

#define WEEK 7
#define EVERY_DAY ((1U << WEEK) - 1)
#define A_MONDAY (4 * DAY) /* 5 January 1970 */
#define SHORTEST_NAME 2

bool weekdays_include(Weekdays days, Instant wall)
{
    int64_t day = ((wall - A_MONDAY) / DAY % WEEK + WEEK) % WEEK;
    return (days >> day & 1) != 0;
}

/* In lower case and without accents. */
static char *folded(const char *text)
{
    g_autofree char *ascii = g_str_to_ascii(text, "C");
    return g_ascii_strdown(ascii, -1);
}

/* The days whose name begins with the word, or is the word without its plural s. */
static Weekdays days_named(const char *word, const char *language)
{
    Weekdays days = 0;
    for (int day = 0; day < WEEK; day++) {
        g_autofree char *written = date_words_weekday(language, A_MONDAY + day * DAY);
        g_autofree char *name = folded(written);
        g_autofree char *plural = g_strconcat(name, "s", NULL);
        if (strlen(word) >= SHORTEST_NAME && g_str_has_prefix(plural, word))
            days |= 1U << day;
    }
    return days;
}

static bool read_day(const char *word, int *day)
{
    static const char *const LANGUAGES[] = {"en", "fr", "es", "pt", "sw", "nl"};
    Weekdays days = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(LANGUAGES); i++)
        days |= days_named(word, LANGUAGES[i]);
    *day = g_bit_nth_lsf(days, -1);
    return days != 0 && days == 1U << *day;
}

/* One day, or a run such as fri-mon. */
static bool read_run(const char *item, Weekdays *days)
{
    g_auto(GStrv) ends = g_strsplit(item, "-", 2);
    int day = 0;
    int last = 0;
    if (!read_day(ends[0], &day) || !read_day(ends[1] != NULL ? ends[1] : ends[0], &last))
        return false;
    for (; day != last; day = (day + 1) % WEEK)
        *days |= 1U << day;
    *days |= 1U << last;
    return true;
}

static char *rejoined(const char *text, const char *pattern, const char *joint)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, 0, 0);
    return g_strjoinv(joint, parts);
}

bool setting_weekdays(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                      GError **error)
{
    g_autofree char *plain = folded(text == NULL || text_alike(text, "none") ? "" : text);
    g_autofree char *runs = rejoined(plain, "\\.?\\s*(?:-(?!feira)|\\.\\.|\\bto\\b)\\s*", "-");
    g_autofree char *list = rejoined(runs, "-feiras?|[\\s;/&+.]|\\b(?:and|et|y|e|na|en)\\b", ",");
    g_autoptr(GPtrArray) items = text_split_list(list);
    Weekdays days = 0;
    for (guint i = 0; i < items->len; i++)
        if (!read_run(items->pdata[i], &days))
            return fail(error, ERROR_INVALID,
                        "\"%s\" is not a list of days of the week; write it like sat,sun, or none",
                        text);
    if (days == EVERY_DAY)
        return fail(error, ERROR_INVALID,
                    "that closes every day; to send nothing for a while, use `tenant pause`");
    *(Weekdays *)member = days;
    return true;
}
