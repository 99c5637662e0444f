#include "processor/rules/attendance/verdict.h"

#include "common/base/text.h"

/* Of fewer, all may really stay away. */
#define LEAST_DUE_TO_DOUBT 10
#define LEAST_PERCENT_WHO_COME 10

static const char *const NAMES[ATTENDANCE_COUNT] = {
    NULL,     "pending", "came",           "came_late",   "cancelled", "rebooked",
    "missed", "unknown", "came_elsewhere", "transferred", "died",
};

const char *attendance_name(Attendance attendance)
{
    return NAMES[attendance];
}

Attendance attendance_from_name(const char *name)
{
    int found = text_index(NAMES, ATTENDANCE_COUNT, name);
    return found >= 0 ? (Attendance)found : ATTENDANCE_NONE;
}

bool evidence_day_is_thin(int64_t due, int64_t came)
{
    return due >= LEAST_DUE_TO_DOUBT && came * 100 < due * LEAST_PERCENT_WHO_COME;
}
