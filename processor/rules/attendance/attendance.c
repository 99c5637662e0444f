#include "processor/rules/attendance/attendance.h"

#include "common/protocol/heartbeat.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/patient/noted.h"

/* A visit that is typed in wakes its day too, so this is only for one that did so in a race. */
#define THIN_DAY_RECHECK (6 * HOUR)

Instant attendance_day(const Appointment *appointment)
{
    return calendar_wall_midnight(appointment->tenant->zone, appointment_start(appointment));
}

Instant attendance_day_end(const Appointment *appointment)
{
    return zone_from_wall(appointment->tenant->zone, attendance_day(appointment) + DAY);
}

Instant attendance_verdict_at(const Appointment *appointment)
{
    return attendance_day_end(appointment) + appointment->tenant->missed_after;
}

Instant attendance_watch_end(const Appointment *appointment)
{
    int64_t days = appointment->evidence.watch_days;
    return attendance_day_end(appointment) + (days > 0 ? days : USUAL_WATCH_DAYS) * DAY;
}

bool attendance_has_arrived(const Appointment *appointment)
{
    return reason_is(eligibility_of_appointment(appointment), CLASS_ARRIVED);
}

Instant attendance_came_on(const Appointment *appointment)
{
    if (attendance_has_arrived(appointment))
        return attendance_day(appointment);
    Instant recorded = appointment->facts.came_on;
    Instant elsewhere = appointment->evidence.came_on;
    return recorded == NEVER || elsewhere == NEVER ? MAX(recorded, elsewhere)
                                                   : MIN(recorded, elsewhere);
}

/* A forgotten patient's visits are erased as they arrive, so that none shows nothing. */
static bool is_watched(const Appointment *appointment)
{
    return appointment->facts.watched && !appointment->forgotten;
}

/* A booking that is typed in late comes among the rest of its day's paper, which must all be in. */
static Instant read_needed(const Appointment *appointment)
{
    return MAX(attendance_verdict_at(appointment), appointment->typed_at);
}

static bool is_known_to_be_absent(const Appointment *appointment)
{
    Reason why_off = eligibility_of_appointment(appointment);
    if (why_off == REASON_MISSED)
        return true;
    return why_off == REASON_NONE && is_watched(appointment) &&
           appointment->evidence.read_at >= read_needed(appointment);
}

Attendance attendance_of(const Appointment *appointment, Instant now)
{
    Reason why_off = eligibility_of_appointment(appointment);
    Instant start = appointment_start(appointment);
    if (reason_is(why_off, CLASS_NO_VISIT))
        return ATTENDANCE_NONE;
    if (why_off == REASON_CANCELLED)
        return ATTENDANCE_CANCELLED;
    if (start == NEVER || (now < start && !attendance_has_arrived(appointment)))
        return ATTENDANCE_PENDING;

    Instant came_on = attendance_came_on(appointment);
    if (came_on != NEVER && came_on <= attendance_day(appointment))
        return ATTENDANCE_CAME;
    if (appointment->cancel_start == start || appointment->closed_start == start)
        return ATTENDANCE_CANCELLED;
    if (came_on != NEVER)
        return ATTENDANCE_CAME_LATE;
    if (now < attendance_verdict_at(appointment))
        return ATTENDANCE_PENDING;
    if (!is_known_to_be_absent(appointment) || appointment->evidence.day_is_thin)
        return ATTENDANCE_UNKNOWN;
    return appointment->evidence.is_rebooked ? ATTENDANCE_REBOOKED : ATTENDANCE_MISSED;
}

static Prompt last_prompt(const Appointment *appointment)
{
    Instant until =
        zone_from_wall(appointment->tenant->zone, attendance_came_on(appointment) + DAY);
    Instant latest = appointment_start(appointment);
    Prompt prompt = PROMPT_NONE;
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *text = appointment->messages->pdata[i];
        if (text->kind != KIND_MISSED || !message_was_told(text) || text->attempted_at < latest ||
            text->attempted_at >= until)
            continue;
        latest = text->attempted_at;
        prompt = PROMPT_TEXT;
    }
    for (guint i = 0; i < appointment->notes->len; i++) {
        const Note *call = appointment->notes->pdata[i];
        if (call->kind->may_bring_back && call->at >= latest && call->at < until &&
            noted_covers(call, appointment))
            prompt = PROMPT_CALL;
    }
    return prompt;
}

static AttendanceVerdict verdict_of(const Appointment *appointment, Instant now)
{
    AttendanceVerdict verdict = {.attendance = attendance_of(appointment, now)};
    Instant start = appointment_start(appointment);
    if (verdict.attendance == ATTENDANCE_CAME_LATE)
        verdict.returned_after = last_prompt(appointment);
    if (verdict.attendance == ATTENDANCE_PENDING && start != NEVER) {
        bool came_early = now < start && appointment->facts.came_on != NEVER;
        verdict.judge_at = came_early ? start : attendance_verdict_at(appointment);
    }
    if (verdict.attendance != ATTENDANCE_UNKNOWN)
        return verdict;
    if (is_watched(appointment) && appointment->evidence.read_at < read_needed(appointment))
        verdict.awaits_read = read_needed(appointment);
    else if (is_known_to_be_absent(appointment) && now < attendance_watch_end(appointment))
        verdict.judge_at = now - now % THIN_DAY_RECHECK + THIN_DAY_RECHECK;
    return verdict;
}

static AttendanceVerdict verdict_once_erased(const Appointment *appointment, Instant now)
{
    AttendanceVerdict kept = {.attendance = appointment->verdict.attendance,
                              .returned_after = appointment->verdict.returned_after};
    Attendance by_status = attendance_of(appointment, now);
    if (by_status == ATTENDANCE_NONE || appointment_start(appointment) > now)
        return (AttendanceVerdict){.attendance = by_status};
    if (kept.attendance == ATTENDANCE_PENDING || kept.attendance == ATTENDANCE_NONE)
        kept.attendance = ATTENDANCE_UNKNOWN;
    return kept;
}

/* A day can be opened again until it ends. Its pause is then cleared, but it stays closed. */
static void note_closure(Appointment *appointment, Instant now)
{
    const Tenant *tenant = appointment->tenant;
    Instant start = appointment_start(appointment);
    bool is_closed =
        start != NEVER &&
        calendar_pause_around(&tenant->pause_dates, tenant->zone, start).until != NEVER;
    if (is_closed || (start != NEVER && now < attendance_day_end(appointment))) {
        Instant closed_start = is_closed ? start : NEVER;
        appointment->changed |= closed_start != appointment->closed_start;
        appointment->closed_start = closed_start;
    }
}

void attendance_judge(Appointment *appointment, Instant now)
{
    note_closure(appointment, now);
    appointment->verdict = appointment->retention_stage == RETAIN_ALL
                               ? verdict_of(appointment, now)
                               : verdict_once_erased(appointment, now);
}

bool attendance_needs_evidence(const Appointment *appointment, Instant now)
{
    Instant start = appointment_start(appointment);
    return start != NEVER && start <= now && appointment->retention_stage == RETAIN_ALL;
}

bool attendance_weigh_site(Appointment *appointment, const Site *site, Instant restored_at,
                           Instant now)
{
    appointment->evidence = (Evidence){.read_at = site->visits_read_at,
                                       .entry_delay = site->last.entry_delay,
                                       .watch_days = site->last.watch_days,
                                       .restored_at = restored_at};
    return attendance_of(appointment, now) == ATTENDANCE_MISSED;
}

bool attendance_count_if_erased(Appointment *appointment, Instant now)
{
    if (appointment->retention_stage == RETAIN_ALL)
        return false;
    attendance_judge(appointment, now);
    if (appointment->counted || appointment->verdict.attendance == ATTENDANCE_NONE ||
        appointment_start(appointment) > now)
        return false;
    appointment->counted = true;
    return true;
}
