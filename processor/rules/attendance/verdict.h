/* What came of an appointment, and what other rows tell of that. */
#pragma once

#include "common/base/instant.h"
#include "processor/rules/tenant/message_rules.h"

typedef enum {
    ATTENDANCE_NONE, /* it is voided or excluded, so nobody was due */
    ATTENDANCE_PENDING,
    ATTENDANCE_CAME,
    ATTENDANCE_CAME_LATE,
    ATTENDANCE_CANCELLED,
    ATTENDANCE_REBOOKED,
    ATTENDANCE_MISSED,
    ATTENDANCE_UNKNOWN,
    ATTENDANCE_CAME_ELSEWHERE,
    ATTENDANCE_TRANSFERRED,
    ATTENDANCE_DIED,
    ATTENDANCE_COUNT,
} Attendance;

/* The last thing that reached a patient who came late. Stored by number. */
typedef enum {
    PROMPT_NONE = 0,
    PROMPT_TEXT = 1,
    PROMPT_CALL = 2,
} Prompt;

typedef struct {
    Attendance attendance;
    Prompt returned_after;
    Instant judge_at;    /* when time alone may change it; or NEVER */
    Instant awaits_read; /* how far its site must be read before it may change; or NEVER */
} AttendanceVerdict;

/* All zeroes until the appointment has begun. */
typedef struct {
    Instant read_at; /* the centre has every visit and booking that the site had then */
    Duration entry_delay;
    int64_t watch_days;
    Instant restored_at;
    bool day_is_thin; /* almost nobody is recorded as coming that day */

    /* From the patient's other appointments. */
    Instant came_on;
    bool is_rebooked;
    Instant next_day; /* of the next visit in the same care, today or later; or NEVER */
    /* A step that falls due during a later visit in the same care waits for that one's paper. */
    Instant step_waits_until[STEP_LIMIT];
    bool has_other_ladder;
    Instant followed_up_at; /* their newest text of a missed visit; or NEVER */
} Evidence;

/* NULL for ATTENDANCE_NONE. */
const char *attendance_name(Attendance attendance);
Attendance attendance_from_name(const char *name);
/* Whether so few came, of those due on one day, that the data cannot be in yet. */
bool evidence_day_is_thin(int64_t due, int64_t came);
