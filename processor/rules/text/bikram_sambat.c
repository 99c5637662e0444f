#include "processor/rules/text/bikram_sambat.h"

#include "common/base/text.h"
#include "processor/rules/text/template.h"

#define MONTHS 12
#define FIRST_YEAR 2081
#define LAST_YEAR 2200
#define FIRST_DAY (19826 * DAY) /* 13 April 2024 */

typedef struct {
    int lengths[MONTHS];
    int days;
} Year;

/* Published tables disagree from 2084 on. */
static const char *const SETTLED[] = {
    "31 32 31 32 31 30 30 30 29 30 29 31",
    "31 31 32 31 31 31 30 29 30 29 30 30",
    "31 31 32 31 31 31 30 29 30 29 30 30",
};

static bool read_year(const char *text, Year *year)
{
    *year = (Year){0};
    g_autofree char *commas = g_strdelimit(g_strdup(text), " \t", ',');
    g_autoptr(GPtrArray) items = text_split_list(commas);
    if (items->len != MONTHS)
        return false;
    for (int month = 0; month < MONTHS; month++) {
        gint64 length = 0;
        if (!g_ascii_string_to_signed(items->pdata[month], 10, 29, 32, &length, NULL))
            return false;
        year->lengths[month] = (int)length;
        year->days += (int)length;
    }
    return year->days == 365 || year->days == 366;
}

/* 0 if the text is no year that a table may have. */
static int year_number(const char *text)
{
    gint64 number = 0;
    return g_ascii_string_to_signed(text, 10, FIRST_YEAR, LAST_YEAR, &number, NULL) ? (int)number
                                                                                    : 0;
}

static int year_given_by(const Template *entry)
{
    return text_equal(entry->language, BIKRAM_SAMBAT) ? year_number(entry->name) : 0;
}

static bool find_year(const GPtrArray *own, int number, Year *year)
{
    for (guint i = 0; own != NULL && i < own->len; i++) {
        const Template *entry = own->pdata[i];
        if (year_given_by(entry) == number)
            return read_year(entry->text, year);
    }
    size_t place = (size_t)(number - FIRST_YEAR);
    return place < G_N_ELEMENTS(SETTLED) && read_year(SETTLED[place], year);
}

bool bikram_sambat_check_year(const char *year, const char *lengths, GError **error)
{
    Year read;
    if (year_number(year) == 0)
        return fail(error, ERROR_INVALID, "\"%s\" is not a Bikram Sambat year from %d to %d", year,
                    FIRST_YEAR, LAST_YEAR);
    return read_year(lengths, &read) ||
           fail(error, ERROR_INVALID,
                "a year is twelve month lengths of 29 to 32 days, which add up to 365 or 366");
}

bool bikram_sambat_check_no_gap(const GPtrArray *own, GError **error)
{
    Instant end = NEVER;
    int lacking = bikram_sambat_end(own, &end);
    for (guint i = 0; i < own->len; i++)
        if (year_given_by(own->pdata[i]) > lacking)
            return fail(error, ERROR_INVALID, "[" BIKRAM_SAMBAT "] has %d but not %d; add it",
                        year_given_by(own->pdata[i]), lacking);
    return true;
}

bool bikram_sambat_date(const GPtrArray *own, Instant wall, BikramDate *date)
{
    if (wall < FIRST_DAY)
        return false;
    int64_t days = (wall - FIRST_DAY) / DAY;
    Year year;
    for (int number = FIRST_YEAR; find_year(own, number, &year); number++) {
        for (int month = 0; month < MONTHS; month++) {
            if (days < year.lengths[month]) {
                *date = (BikramDate){number, month + 1, (int)days + 1};
                return true;
            }
            days -= year.lengths[month];
        }
    }
    return false;
}

int bikram_sambat_end(const GPtrArray *own, Instant *wall)
{
    int number = FIRST_YEAR;
    Year year;
    for (*wall = FIRST_DAY; find_year(own, number, &year); number++)
        *wall += year.days * DAY;
    return number;
}
