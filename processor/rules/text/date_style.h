/* The calendar and the clock in which a language's texts name a day and a time. */
#pragma once

#include "common/base/instant.h"

typedef enum {
    DATES_GREGORIAN,
    DATES_ETHIOPIC,
    DATES_PERSIAN,
    DATES_BIKRAM_SAMBAT,
    DATES_COUNT,
} DateSystem;

typedef enum {
    HOURS_24,
    HOURS_12,
    HOURS_ETHIOPIAN,
    HOURS_SWAHILI,
    HOURS_COUNT,
} HourSystem;

/* It borrows everything. */
typedef struct {
    const GPtrArray *own; /* the tenant's Templates, or NULL */
    const char *language;
    const char *region;
    DateSystem calendar;
    HourSystem clock;
    const char *day_periods; /* the Ethiopian clock's four words */
} DateStyle;

/* Checks the value of calendar, clock or day_periods. Any other key passes. */
MUST_USE bool date_style_check(const char *key, const char *value, GError **error);
DateStyle date_style_of(const GPtrArray *own, const char *language, const char *region);

char *date_style_date(const DateStyle *style, Instant wall, bool with_year);
char *date_style_time(const DateStyle *style, Instant wall);
