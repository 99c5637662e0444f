#include "processor/rules/attendance/attendance.h"

#include "common/base/text.h"
#include "common/protocol/heartbeat.h"
#include "processor/rules/appointment/booking.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/patient/noted.h"

/* A visit that is typed in wakes its day too, so this is only for one that did so in a race. */
#define THIN_DAY_RECHECK (6 * HOUR)

Instant attendance_day(const Appointment *appointment)
{
    return booking_first_day(appointment);
}

Instant attendance_day_end(const Appointment *appointment)
{
    return zone_from_wall(appointment->tenant->zone, attendance_day(appointment) + DAY);
}

Instant attendance_last_day_end(const Appointment *appointment)
{
    return zone_from_wall(appointment->tenant->zone, booking_last_day(appointment) + DAY);
}

Instant attendance_verdict_at(const Appointment *appointment)
{
    return attendance_last_day_end(appointment) + appointment->tenant->missed_after;
}

Instant attendance_watch_end(const Appointment *appointment)
{
    int64_t days = appointment->evidence.watch_days;
    return attendance_day_end(appointment) + (days > 0 ? days : USUAL_WATCH_DAYS) * DAY;
}

bool attendance_predates_watch(const Appointment *appointment)
{
    return appointment->history_start == appointment_start(appointment) &&
           appointment->evidence.watch_days > 0 &&
           appointment->typed_at >= attendance_watch_end(appointment);
}

static Instant earlier_of(Instant one, Instant other)
{
    return one == NEVER || other == NEVER ? MAX(one, other) : MIN(one, other);
}

Instant attendance_arrived_on(const Appointment *appointment)
{
    if (!reason_is(eligibility_of_appointment(appointment), CLASS_ARRIVED))
        return NEVER;
    /* A return date is completed by the form that replaces it, which may be weeks early. */
    const Facts *facts = &appointment->facts;
    return earlier_of(attendance_day(appointment),
                      facts_kind_is(facts, RETURN_DATE) ? facts->came_on : NEVER);
}

bool attendance_counts_own_care(const Appointment *appointment)
{
    const Programme *programme = appointment->placement.programme;
    return programme != NULL && programme->encounters != NULL;
}

/* Any visit counts at a site that has looked for none of the programme's encounter types. */
static Instant recorded_visit(const Appointment *appointment)
{
    const Facts *facts = &appointment->facts;
    if (facts->came_for == NULL || !attendance_counts_own_care(appointment))
        return facts->came_on;
    g_autoptr(GPtrArray) types = text_split_list(appointment->placement.programme->encounters);
    bool has_looked = false;
    Instant first = NEVER;
    for (guint i = 0; i < types->len; i++) {
        Instant day = NEVER;
        has_looked |= facts_came_for(facts, types->pdata[i], &day);
        first = earlier_of(first, day);
    }
    return has_looked ? first : facts->came_on;
}

Instant attendance_came_on(const Appointment *appointment)
{
    Instant arrived_on = attendance_arrived_on(appointment);
    return arrived_on != NEVER
               ? arrived_on
               : earlier_of(recorded_visit(appointment), appointment->evidence.came_on);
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

/* Nobody cancels or rebooks a return date, so its patient is still due, whatever they were told. */
static bool is_called_off(const Appointment *appointment)
{
    Instant start = appointment_start(appointment);
    return (appointment->cancel_start == start || appointment->closed_start == start) &&
           !facts_kind_is(&appointment->facts, RETURN_DATE);
}

static bool is_known_to_be_absent(const Appointment *appointment)
{
    Reason why_off = eligibility_of_appointment(appointment);
    if (appointment->facts.time_in_doubt)
        return false;
    if (why_off == REASON_MISSED)
        return true;
    return (why_off == REASON_NONE || why_off == REASON_CANCEL_REQUESTED) &&
           is_watched(appointment) &&
           attendance_last_day_end(appointment) <= attendance_watch_end(appointment) &&
           appointment->evidence.read_at >= read_needed(appointment);
}

static Attendance without_a_visit(const Appointment *appointment, Instant now)
{
    const Facts *facts = &appointment->facts;
    if (facts->patient_state == PATIENT_DECEASED)
        return ATTENDANCE_DIED;
    if (facts->exited_on != NEVER)
        return ATTENDANCE_TRANSFERRED;
    if (facts->on_ward)
        return ATTENDANCE_CAME_ELSEWHERE;
    if (now < attendance_verdict_at(appointment))
        return ATTENDANCE_PENDING;
    if (!is_known_to_be_absent(appointment) || appointment->evidence.day_is_thin)
        return ATTENDANCE_UNKNOWN;
    return appointment->evidence.is_rebooked ? ATTENDANCE_REBOOKED : ATTENDANCE_MISSED;
}

Attendance attendance_by_records(const Appointment *appointment, Instant now)
{
    Reason why_off = eligibility_of_appointment(appointment);
    Instant start = appointment_start(appointment);
    if (reason_is(why_off, CLASS_NO_VISIT))
        return ATTENDANCE_NONE;
    if (why_off == REASON_CANCELLED)
        return ATTENDANCE_CANCELLED;
    if (start == NEVER || (now < start && !reason_is(why_off, CLASS_ARRIVED)))
        return ATTENDANCE_PENDING;

    Instant came_on = attendance_came_on(appointment);
    if (came_on != NEVER && came_on <= booking_last_day(appointment))
        return ATTENDANCE_CAME;
    if (is_called_off(appointment))
        return ATTENDANCE_CANCELLED;
    return came_on != NEVER ? ATTENDANCE_CAME_LATE : without_a_visit(appointment, now);
}

/* A call explains why a patient did not come. It never overrules a visit or a cancellation. */
Attendance attendance_of(const Appointment *appointment, Instant now)
{
    Attendance recorded = attendance_by_records(appointment, now);
    Instant start = appointment_start(appointment);
    if (appointment->notes->len == 0 || start == NEVER || now < start ||
        recorded == ATTENDANCE_NONE || recorded == ATTENDANCE_CANCELLED ||
        attendance_came_on(appointment) != NEVER)
        return recorded;
    if (recorded == ATTENDANCE_DIED || noted_has_bar(appointment, note_kind_named("died")))
        return ATTENDANCE_DIED;
    if (recorded == ATTENDANCE_TRANSFERRED ||
        noted_has_bar(appointment, note_kind_named("transferred")))
        return ATTENDANCE_TRANSFERRED;
    return noted_already_came(appointment) != NULL ? ATTENDANCE_CAME_ELSEWHERE : recorded;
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
        bool is_decided = now < start && (appointment->facts.came_on != NEVER ||
                                          attendance_of(appointment, start) != ATTENDANCE_PENDING);
        verdict.judge_at = is_decided ? start : attendance_verdict_at(appointment);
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

/*
 * A day can be opened again until it ends. Its pause is then cleared, but it stays closed. Closing
 * a weekday says nothing of those that are already over.
 */
static void note_closure(Appointment *appointment, Instant now)
{
    const Tenant *tenant = appointment->tenant;
    Instant start = appointment_start(appointment);
    if (start == NEVER)
        return;
    Instant closed_start = appointment->closed_start;
    if (now < attendance_day_end(appointment)) {
        Period pause = calendar_pause_around(&tenant->pause_dates, tenant->zone, start);
        closed_start = pause.until != NEVER ? start : NEVER;
    } else if (calendar_is_dated_pause(&tenant->pause_dates, tenant->zone, start)) {
        closed_start = start;
    }
    appointment->changed |= closed_start != appointment->closed_start;
    appointment->closed_start = closed_start;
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
    /* Nobody comes on a closed day, and of a very old one a site sends only the misses. */
    return attendance_by_records(appointment, now) == ATTENDANCE_MISSED &&
           appointment->closed_start != appointment_start(appointment) &&
           !attendance_predates_watch(appointment);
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
