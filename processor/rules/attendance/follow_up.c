#include "processor/rules/attendance/follow_up.h"

#include "processor/rules/appointment/booking.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/missing.h"
#include "processor/rules/patient/noted.h"

#define USUAL_CALL_LATER (7 * DAY)

bool follow_up_has_ladder(const Appointment *appointment)
{
    return appointment->rules->follow_up.count > 0 && appointment->followed_start != NEVER &&
           appointment->followed_start == appointment_start(appointment) && !appointment->untraced;
}

Instant follow_up_paper_in_at(const Appointment *appointment, Instant day)
{
    Duration wait = MAX(appointment->tenant->missed_after, appointment->evidence.entry_delay);
    return zone_from_wall(appointment->tenant->zone, day + DAY) + wait;
}

static Instant at_reminding_hour(const Appointment *appointment, Instant earliest)
{
    Zone *zone = appointment->tenant->zone;
    TimeOfDay hour = visit_time_reminding_hour(appointment);
    if (!hour.set)
        return earliest;
    Instant wall = calendar_wall_midnight(zone, earliest) + hour.since_midnight;
    return zone_from_wall(zone, wall >= zone_to_wall(zone, earliest) ? wall : wall + DAY);
}

Instant follow_up_step_at(const Appointment *appointment, int step)
{
    const MessageRules *rules = appointment->rules;
    Instant start = visit_time_goes_by_day(appointment)
                        ? zone_from_wall(appointment->tenant->zone, attendance_day(appointment))
                        : appointment_start(appointment);
    Instant last_day = booking_last_day(appointment);
    start += last_day - attendance_day(appointment);
    Instant paper_in_at = MAX(follow_up_paper_in_at(appointment, last_day),
                              appointment->evidence.step_waits_until[step]);
    /* Whoever types in old files enters a booking first, and the visit that kept it afterwards. */
    Instant data_in_at =
        MAX(paper_in_at, appointment->typed_at + appointment->tenant->missed_after);
    return at_reminding_hour(appointment,
                             MAX(start + rules->follow_up.after_start[step], data_in_at));
}

/* A call that bars texts outranks later ones, and counts for nothing once it no longer bars. */
static const Note *deciding_call(const Appointment *appointment)
{
    const Note *bar = noted_barring_call(appointment);
    const Note *came = noted_already_came(appointment);
    const Note *last = came != NULL ? came : noted_last_call(appointment);
    return bar != NULL || last == NULL || note_stands(last) ? bar : last;
}

Reason follow_up_why_ended(const Appointment *appointment)
{
    if (attendance_came_on(appointment) != NEVER)
        return REASON_CAME;
    if (appointment->evidence.is_rebooked)
        return REASON_REBOOKED;
    if (appointment->facts.exited_on != NEVER)
        return REASON_EXITED;
    const Note *call = deciding_call(appointment);
    if (call != NULL && call->kind->hides == HIDES_FOR_GOOD)
        return REASON_SETTLED_BY_CALL;
    return appointment->facts.on_ward ? REASON_ON_WARD : REASON_NONE;
}

Instant follow_up_promise_ends(const Appointment *appointment)
{
    const Note *call = deciding_call(appointment);
    if (call == NULL || call->kind->hides != HIDES_UNTIL_PROMISE)
        return NEVER;
    return follow_up_paper_in_at(appointment, call->day);
}

static bool is_still_awaited(const Appointment *appointment)
{
    Attendance attendance = appointment->verdict.attendance;
    if (appointment_start(appointment) == NEVER || attendance == ATTENDANCE_NONE ||
        attendance == ATTENDANCE_CAME || attendance == ATTENDANCE_CAME_LATE ||
        attendance == ATTENDANCE_CANCELLED || !missing_may_be_sought(appointment))
        return false;
    /* An arm whose returns were counted for longer would seem the better. */
    if (appointment->placement.trial_follows_up)
        return true;
    /* A patient who leaves the ward may be missing after all. */
    Reason ended = follow_up_why_ended(appointment);
    return appointment->rules->follow_up.count > 0 &&
           (ended == REASON_NONE || ended == REASON_ON_WARD);
}

Instant follow_up_ends_at(const Appointment *appointment)
{
    return is_still_awaited(appointment) ? attendance_watch_end(appointment)
                                         : appointment->sought_until;
}

void follow_up_note_end(Appointment *appointment, Instant now)
{
    bool is_sought =
        appointment->verdict.attendance == ATTENDANCE_MISSED && is_still_awaited(appointment);
    Instant until =
        is_sought ? attendance_watch_end(appointment) : MIN(appointment->sought_until, now);
    bool is_settled = appointment->retention_stage == RETAIN_ALL
                          ? follow_up_why_ended(appointment) == REASON_SETTLED_BY_CALL
                          : appointment->settled_by_call;
    appointment->changed |=
        until != appointment->sought_until || is_settled != appointment->settled_by_call;
    appointment->sought_until = until;
    appointment->settled_by_call = is_settled;
}

Instant follow_up_hidden_until(const Appointment *appointment)
{
    Zone *zone = appointment->tenant->zone;
    const Note *call = deciding_call(appointment);
    if (call == NULL)
        return NEVER;
    Instant day = calendar_wall_midnight(zone, call->at);
    switch (call->kind->hides) {
    case HIDES_NOT:
        return note_stands(call) ? INSTANT_MAX : NEVER;
    case HIDES_UNTIL_PROMISE:
        return follow_up_promise_ends(appointment);
    case HIDES_TODAY:
        return zone_from_wall(zone, day + DAY);
    case HIDES_UNTIL_DAY:
        return zone_from_wall(zone, call->day != NEVER ? call->day : day + USUAL_CALL_LATER);
    default:
        return INSTANT_MAX;
    }
}
