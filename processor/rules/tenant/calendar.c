#include "processor/rules/tenant/calendar.h"

#include "common/base/text.h"

#include <string.h>

static bool parse_time(const char *text, Duration *since_midnight, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ":.", 3);
    gint64 hour = 0;
    gint64 minute = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_signed(g_strstrip(parts[0]), 10, 0, 24, &hour, NULL) ||
        strlen(g_strstrip(parts[1])) != 2 ||
        !g_ascii_string_to_signed(parts[1], 10, 0, hour < 24 ? 59 : 0, &minute, NULL))
        return fail(error, ERROR_INVALID, "\"%s\" is not a 24-hour time like 07:00", text);
    *since_midnight = (hour * HOUR + minute * MINUTE) % DAY;
    return true;
}

bool setting_time_of_day(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                         GError **error)
{
    TimeOfDay *time = member;
    time->set = text != NULL && !text_alike(text, "none");
    return !time->set || parse_time(text, &time->since_midnight, error);
}

bool setting_quiet_hours(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                         GError **error)
{
    QuietHours *quiet = member;
    *quiet = (QuietHours){0};
    if (text_alike(text, "none"))
        return true;
    g_auto(GStrv) ends = g_regex_split_simple("[-–]", text, 0, 0);
    if (g_strv_length(ends) != 2)
        return fail(error, ERROR_INVALID, "write it like 21:00-07:00, or none");
    if (!parse_time(ends[0], &quiet->from, error) || !parse_time(ends[1], &quiet->to, error))
        return false;
    return quiet->from != quiet->to ||
           fail(error, ERROR_INVALID, "it ends when it begins; write none for no quiet hours");
}

bool calendar_parse_date(const char *text, Instant *midnight, GError **error)
{
    /* With the year first, no spelling is ambiguous. */
    g_autofree char *date = g_strdelimit(g_strstrip(g_strdup(text)), "/.", '-');
    g_autofree char *whole = g_strconcat(date, "T00:00:00", NULL);
    WrittenTime time;
    if (strlen(date) != strlen("2027-03-10") || !written_time_parse(whole, &time, NULL))
        return fail(error, ERROR_INVALID, "\"%s\" is not a date like 2027-03-10, year first", text);
    *midnight = time.at;
    return true;
}

bool setting_day_spans(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                       GError **error)
{
    DaySpans *pauses = member;
    g_autoptr(GPtrArray) spans = text_split_list(text_alike(text, "none") ? NULL : text);
    if (spans->len > PAUSE_LIMIT)
        return fail(error, ERROR_INVALID,
                    "over %d dates; remove those that are past, and for a day of every week use "
                    "--closed-weekdays",
                    PAUSE_LIMIT);
    pauses->count = (int)spans->len;
    for (guint i = 0; i < spans->len; i++) {
        g_auto(GStrv) ends = g_strsplit(spans->pdata[i], "..", 2);
        Instant last = NEVER;
        if (!calendar_parse_date(ends[0], &pauses->spans[i].from, error) ||
            !calendar_parse_date(ends[1] != NULL ? ends[1] : ends[0], &last, error))
            return false;
        if (last < pauses->spans[i].from)
            return fail(error, ERROR_INVALID, "%s ends before it begins", (char *)spans->pdata[i]);
        pauses->spans[i].until = last + DAY;
    }
    return true;
}

bool calendar_parse_coming_date(const char *text, Zone *zone, Instant now, Instant *midnight,
                                GError **error)
{
    return calendar_parse_date(text, midnight, error) &&
           (*midnight >= calendar_wall_midnight(zone, now) ||
            fail(error, ERROR_INVALID,
                 "that day is over at the clinic; give today or a later one"));
}

Instant calendar_wall_midnight(Zone *zone, Instant instant)
{
    Instant wall = zone_to_wall(zone, instant);
    return wall - wall % DAY;
}

/* In a repeated hour the wall's first pass may be over already, and then the second is meant. */
static Period period_between(Zone *zone, Instant from_wall, Instant until_wall, Instant within)
{
    Period period = {zone_from_wall(zone, from_wall), zone_from_wall(zone, until_wall)};
    if (period.until <= within)
        period.until = within + until_wall - zone_to_wall(zone, within);
    return period;
}

bool calendar_hour_is_quiet(const QuietHours *quiet, TimeOfDay hour)
{
    return hour.set &&
           (hour.since_midnight - quiet->from + DAY) % DAY < (quiet->to - quiet->from + DAY) % DAY;
}

Period calendar_quiet_around(const QuietHours *quiet, Zone *zone, Instant instant)
{
    Instant wall = zone_to_wall(zone, instant);
    Duration length = (quiet->to - quiet->from + DAY) % DAY;
    Duration elapsed = (wall % DAY - quiet->from + DAY) % DAY;
    if (elapsed >= length)
        return (Period){0};
    return period_between(zone, wall - elapsed, wall - elapsed + length, instant);
}

static Period span_around(const DaySpans *days, Instant wall)
{
    for (int i = 0; i < days->count; i++)
        if (wall >= days->spans[i].from && wall < days->spans[i].until)
            return (Period){days->spans[i].from, days->spans[i].until};
    return (Period){0};
}

bool calendar_is_dated_pause(const PauseDates *pauses, Zone *zone, Instant instant)
{
    return span_around(&pauses->dated, zone_to_wall(zone, instant)).until != NEVER;
}

bool calendar_is_weekly_pause(const PauseDates *pauses, Instant wall)
{
    return weekdays_include(pauses->weekly, wall) &&
           span_around(&pauses->opened, wall).until == NEVER;
}

/* It ends within a week, since one weekday is always open. */
static Period closed_weekdays_around(const PauseDates *pauses, Instant wall)
{
    if (!calendar_is_weekly_pause(pauses, wall))
        return (Period){0};
    Period run = {wall - wall % DAY, wall - wall % DAY};
    while (calendar_is_weekly_pause(pauses, run.from - DAY))
        run.from -= DAY;
    while (calendar_is_weekly_pause(pauses, run.until))
        run.until += DAY;
    return run;
}

Period calendar_pause_around(const PauseDates *pauses, Zone *zone, Instant instant)
{
    if (instant == NEVER)
        return (Period){0};
    Instant wall = zone_to_wall(zone, instant);
    Period days = span_around(&pauses->dated, wall);
    if (days.until == NEVER)
        days = closed_weekdays_around(pauses, wall);
    return days.until != NEVER ? period_between(zone, days.from, days.until, instant) : days;
}

int calendar_month(Zone *zone, Instant instant)
{
    g_autoptr(GDateTime) wall = g_date_time_new_from_unix_utc(zone_to_wall(zone, instant) / SECOND);
    return g_date_time_get_year(wall) * 100 + g_date_time_get_month(wall);
}
