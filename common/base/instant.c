#include "common/base/instant.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

/* Smaller numbers are epoch seconds sent by mistake, which would read as January 1970. */
#define LEAST_EPOCH_MILLISECONDS 100000000000
#define LONGEST_DURATION (36500 * DAY)

static const struct {
    const char *symbol;
    const char *word;
    Duration length;
} UNITS[] = {
    {"w", "week", 7 * DAY},  {"d", "day", DAY},       {"h", "hour", HOUR},
    {"m", "minute", MINUTE}, {"s", "second", SECOND}, {"ms", "millisecond", MILLISECOND},
};

/* Weeks are read and never written: "7d" is part of a reminder's id. */
enum {
    UNIT_DAY = 1,
    UNIT_HOUR
};

Instant instant_now(void)
{
    return g_get_real_time();
}

Instant instant_monotonic(void)
{
    return g_get_monotonic_time();
}

/* Java leaves out zero seconds, which ISO 8601 allows and GLib does not. */
static char *with_seconds(const char *text)
{
    const size_t minutes_end = strlen("2027-03-10T09:00");
    GString *whole = g_string_new(text);
    if (whole->len >= minutes_end && text[minutes_end - 3] == ':' && text[minutes_end] != ':')
        g_string_insert(whole, (gssize)minutes_end, ":00");
    return g_string_free(g_string_ascii_up(whole), FALSE);
}

bool written_time_parse(const char *text, WrittenTime *time, GError **error)
{
    gint64 milliseconds = 0;
    if (g_ascii_string_to_signed(text, 10, LEAST_EPOCH_MILLISECONDS, INSTANT_MAX / MILLISECOND,
                                 &milliseconds, NULL)) {
        *time = (WrittenTime){.at = milliseconds * MILLISECOND};
        return true;
    }
    g_autofree char *whole = with_seconds(text);
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(whole, NULL);
    time->local = parsed == NULL;
    if (parsed == NULL) {
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        parsed = g_date_time_new_from_iso8601(whole, utc);
    }
    if (parsed == NULL)
        return fail(error, ERROR_INVALID,
                    "not a real date and time; write it like 2027-03-10T09:00:00+03:00, "
                    "or as epoch milliseconds");
    time->at = g_date_time_to_unix(parsed) * SECOND + g_date_time_get_microsecond(parsed);
    if (time->at <= 0 || time->at > INSTANT_MAX)
        return fail(error, ERROR_INVALID, "not within the years 1970 to 9998");
    return true;
}

TimeText written_time_format(WrittenTime time)
{
    TimeText out;
    struct tm parts;
    time_t seconds = time.at / SECOND;
    gmtime_r(&seconds, &parts);
    size_t length = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (time.at % SECOND != 0)
        g_snprintf(out.text + length, sizeof out.text - length, ".%06d", (int)(time.at % SECOND));
    if (!time.local)
        g_strlcat(out.text, "Z", sizeof out.text);
    return out;
}

TimeText instant_format(Instant instant)
{
    return written_time_format((WrittenTime){.at = instant - instant % SECOND});
}

/* Reads one number and its unit, and moves the cursor past them. Negative if there is none. */
static Duration take_duration_term(const char **cursor)
{
    if (!g_ascii_isdigit(**cursor))
        return -1;
    char *symbol = NULL;
    double count = g_ascii_strtod(*cursor, &symbol);
    symbol += strspn(symbol, " ");
    size_t length = strcspn(symbol, "0123456789 ");
    *cursor = symbol + length + strspn(symbol + length, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        double term = count * (double)UNITS[i].length;
        if (length == strlen(UNITS[i].symbol) && term <= (double)LONGEST_DURATION &&
            g_ascii_strncasecmp(symbol, UNITS[i].symbol, length) == 0)
            return (Duration)term;
    }
    return -1;
}

bool duration_parse(const char *text, Duration *duration, GError **error)
{
    const char *cursor = text;
    Duration total = 0;
    do {
        Duration term = take_duration_term(&cursor);
        if (term < 0 || total + term > LONGEST_DURATION)
            return fail(error, ERROR_INVALID,
                        "\"%s\" is not a duration; write it like 500ms, 5s, 10m, 1h, 2d or 1w",
                        text);
        total += term;
    } while (*cursor != '\0');
    *duration = total;
    return true;
}

TimeText duration_format(Duration duration)
{
    size_t unit = duration > DAY ? UNIT_DAY : UNIT_HOUR;
    while (unit + 1 < G_N_ELEMENTS(UNITS) && duration % UNITS[unit].length != 0)
        unit++;
    TimeText out;
    g_snprintf(out.text, sizeof out.text, "%" PRId64 "%s", duration / UNITS[unit].length,
               UNITS[unit].symbol);
    return out;
}

TimeText duration_describe(Duration duration)
{
    size_t unit = UNIT_DAY;
    while (UNITS[unit].length > SECOND && duration < 2 * UNITS[unit].length)
        unit++;
    int64_t count = (duration + UNITS[unit].length / 2) / UNITS[unit].length;
    TimeText out;
    g_snprintf(out.text, sizeof out.text, "%" PRId64 " %s%s", count, UNITS[unit].word,
               count == 1 ? "" : "s");
    return out;
}

TimeText day_format(Instant wall)
{
    TimeText day = instant_format(wall);
    day.text[sizeof "2027-03-10" - 1] = '\0';
    return day;
}
