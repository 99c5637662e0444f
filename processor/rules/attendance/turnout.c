#include "processor/rules/attendance/turnout.h"

void turnout_add(Turnout *turnout, Attendance attendance, Prompt returned_after, int64_t visits)
{
    turnout->visits[attendance] += visits;
    turnout->due += attendance != ATTENDANCE_PENDING ? visits : 0;
    turnout->returned_after_text += returned_after == PROMPT_TEXT ? visits : 0;
    turnout->returned_after_call += returned_after == PROMPT_CALL ? visits : 0;
}

void turnout_add_all(Turnout *total, const Turnout *part)
{
    for (Attendance each = ATTENDANCE_NONE; each < ATTENDANCE_COUNT; each++)
        total->visits[each] += part->visits[each];
    total->due += part->due;
    total->returned_after_text += part->returned_after_text;
    total->returned_after_call += part->returned_after_call;
}

bool turnout_has_safe_rate(const Turnout *turnout)
{
    Proportion came = turnout_came(turnout, true);
    return came.count >= SMALLEST_CELL && came.of - came.count >= SMALLEST_CELL;
}

static void withhold_if_small(int64_t *cell)
{
    if (*cell < SMALLEST_CELL)
        *cell = WITHHELD;
}

/* The reader knows the total of these parts, so the sum of those withheld must tell nothing either.
 */
static void withhold_parts(Turnout *turnout, Attendance first, Attendance end)
{
    int64_t *parts = turnout->visits;
    int64_t withheld = 0;
    int cells = 0;
    Attendance next = ATTENDANCE_NONE;
    for (Attendance part = first; part < end; part++) {
        if (parts[part] < SMALLEST_CELL) {
            withheld += parts[part];
            cells++;
            parts[part] = WITHHELD;
        } else if (next == ATTENDANCE_NONE || parts[part] < parts[next]) {
            next = part;
        }
    }
    if (cells > 0 && withheld < SMALLEST_CELL && next != ATTENDANCE_NONE)
        parts[next] = WITHHELD;
}

void turnout_withhold_small(Turnout *turnout)
{
    int64_t unprompted = turnout->visits[ATTENDANCE_CAME_LATE] - turnout->returned_after_text -
                         turnout->returned_after_call;
    if (turnout->in_trial && turnout_has_safe_rate(turnout)) {
        withhold_parts(turnout, ATTENDANCE_CAME, ATTENDANCE_CAME_LATE + 1);
        withhold_parts(turnout, ATTENDANCE_CAME_LATE + 1, ATTENDANCE_COUNT);
    } else {
        withhold_parts(turnout, ATTENDANCE_CAME, ATTENDANCE_COUNT);
    }
    withhold_if_small(&turnout->due);
    withhold_if_small(&turnout->visits[ATTENDANCE_PENDING]);
    withhold_if_small(&turnout->returned_after_text);
    withhold_if_small(&turnout->returned_after_call);
    if (unprompted < SMALLEST_CELL && turnout->visits[ATTENDANCE_CAME_LATE] != WITHHELD) {
        turnout->returned_after_text = WITHHELD;
        turnout->returned_after_call = WITHHELD;
    }
}

Proportion turnout_came(const Turnout *turnout, bool late_too)
{
    int64_t late = late_too ? turnout->visits[ATTENDANCE_CAME_LATE] : 0;
    return (Proportion){turnout->visits[ATTENDANCE_CAME] + late, turnout->due};
}
