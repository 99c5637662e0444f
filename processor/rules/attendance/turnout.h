/* Attendance in figures. */
#pragma once

#include "processor/rules/attendance/proportion.h"
#include "processor/rules/attendance/verdict.h"

#define SMALLEST_CELL 5
#define WITHHELD (-1)

typedef struct {
    int64_t visits[ATTENDANCE_COUNT];
    int64_t due; /* all but those that are pending */
    int64_t returned_after_text;
    int64_t returned_after_call;
    bool in_trial; /* a trial's report may tell how many came, on time or late */
} Turnout;

void turnout_add(Turnout *turnout, Attendance attendance, Prompt returned_after, int64_t visits);
/* Puts WITHHELD for each small figure, and for any other from which one could be worked out. */
void turnout_withhold_small(Turnout *turnout);
/* Whether neither those who came nor the others are few, so that their share may be told. */
bool turnout_has_safe_rate(const Turnout *turnout);
void turnout_add_all(Turnout *total, const Turnout *part);
/* Of all who were due, whatever they were sent. */
Proportion turnout_came(const Turnout *turnout, bool late_too);
