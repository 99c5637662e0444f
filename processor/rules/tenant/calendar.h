/* A clinic's own clock and calendar: its quiet hours, and the days on which it is closed. */
#pragma once

#include "common/base/zone.h"
#include "common/config/settings.h"
#include "processor/rules/tenant/weekdays.h"

#define PAUSE_LIMIT 50

typedef struct {
    bool set;
    Duration since_midnight;
} TimeOfDay;

/* Equal times mean none. */
typedef struct {
    Duration from;
    Duration to;
} QuietHours;

/* Wall times: from the first day's midnight to the one after the last day. */
typedef struct {
    int count;
    struct {
        Instant from;
        Instant until;
    } spans[PAUSE_LIMIT];
} DaySpans;

typedef struct {
    DaySpans dated;
    Weekdays weekly;
    DaySpans opened; /* although their weekday is closed */
} PauseDates;

typedef struct {
    Instant from;
    Instant until; /* NEVER if there is no such period */
} Period;

SettingParser setting_time_of_day; /* 09:00 */
SettingParser setting_quiet_hours; /* 21:00-07:00, or none */
SettingParser setting_day_spans;   /* 2026-12-25, 2027-01-01..2027-01-03 */

/* The wall time at which the day begins. */
MUST_USE bool calendar_parse_date(const char *text, Instant *midnight, GError **error);
/* The same for one that must not be over. */
MUST_USE bool calendar_parse_coming_date(const char *text, Zone *zone, Instant now,
                                         Instant *midnight, GError **error);
Instant calendar_wall_midnight(Zone *zone, Instant instant);
bool calendar_hour_is_quiet(const QuietHours *quiet, TimeOfDay hour);
/* The quiet hours, or the pause, that the instant falls in. */
Period calendar_quiet_around(const QuietHours *quiet, Zone *zone, Instant instant);
Period calendar_pause_around(const PauseDates *pauses, Zone *zone, Instant instant);
/* Whether the instant's day is closed by its date, whatever its weekday. */
bool calendar_is_dated_pause(const PauseDates *pauses, Zone *zone, Instant instant);
/* Whether the day of this wall time is closed as it is every week. */
bool calendar_is_weekly_pause(const PauseDates *pauses, Instant wall);
/* 202703 */
int calendar_month(Zone *zone, Instant instant);
