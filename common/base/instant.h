/* Points in time and lengths of time, in microseconds, and their spellings. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

typedef int64_t Instant; /* since the epoch; NEVER stands for "none" */
typedef int64_t Duration;

#define NEVER ((Instant)0)
#define MILLISECOND ((Duration)1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define INSTANT_MAX (253370764800 * SECOND) /* 9999-01-01, so that any zone can still spell it */

/* A time as someone wrote it. Without an offset it is `local`, and `at` reads the wall as UTC. */
typedef struct {
    Instant at;
    bool local;
} WrittenTime;

/* Returned by value, so that a caller has nothing to free. */
typedef struct {
    char text[40];
} TimeText;

Instant instant_now(void);
/* For timeouts: it does not jump when the clock is set. */
Instant instant_monotonic(void);

/* ISO 8601, or epoch milliseconds. */
MUST_USE bool written_time_parse(const char *text, WrittenTime *time, GError **error);
/* Keeps any fraction of a second. */
TimeText written_time_format(WrittenTime time);
/* 2027-03-10T06:00:00Z */
TimeText instant_format(Instant instant);
/* 2027-03-10, of a wall time */
TimeText day_format(Instant wall);

/* 500ms, 5s, 10m, 1h, 2d, or a sum such as 1h30m. */
MUST_USE bool duration_parse(const char *text, Duration *duration, GError **error);
TimeText duration_format(Duration duration);
/* Rounded, for people: "3 hours". */
TimeText duration_describe(Duration duration);
