#include "processor/rules/attendance/missing.h"

#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/patient/noted.h"

static Instant listed_until(const Appointment *appointment)
{
    Duration kept = appointment->tenant->keep_missing;
    return kept > 0 ? attendance_day_end(appointment) + kept : attendance_watch_end(appointment);
}

bool missing_may_be_sought(const Appointment *appointment)
{
    return !reason_is(eligibility_of_patient(appointment), CLASS_NOT_SOUGHT) &&
           appointment->facts.patient_state != PATIENT_DECEASED &&
           appointment->retention_stage == RETAIN_ALL && !appointment->forgotten;
}

bool missing_is_overdue(const Appointment *appointment, Instant now)
{
    return attendance_by_records(appointment, now) == ATTENDANCE_MISSED &&
           missing_may_be_sought(appointment) && now < listed_until(appointment);
}

/* A call may be a slip, and can be put right only while the visit has its details. */
static Instant last_call_at(const Appointment *appointment)
{
    Instant last = NEVER;
    for (guint i = 0; i < appointment->notes->len; i++) {
        const Note *note = appointment->notes->pdata[i];
        if (noted_covers(note, appointment) || noted_bars(note, appointment))
            last = MAX(last, note->at);
    }
    return last;
}

Instant missing_kept_until(const Appointment *appointment)
{
    const AttendanceVerdict *verdict = &appointment->verdict;
    if (appointment->tenant->keep_missing == 0 || appointment_start(appointment) == NEVER ||
        !missing_may_be_sought(appointment) || attendance_came_on(appointment) != NEVER)
        return NEVER;
    Instant until = listed_until(appointment);
    if (follow_up_why_ended(appointment) == REASON_SETTLED_BY_CALL)
        return MIN(until, last_call_at(appointment));
    if (verdict->attendance == ATTENDANCE_MISSED || verdict->awaits_read != NEVER)
        return until;
    /* Time alone may yet show it to be missed, as when its day's paper comes in. */
    return MIN(until, verdict->judge_at);
}

bool missing_wants_details(const Appointment *appointment, const Facts *stated, Instant now)
{
    Attendance was = appointment->verdict.attendance;
    /* Where the site tells of encounter types, the visit may have been for other care. */
    bool has_come = was == ATTENDANCE_CAME || was == ATTENDANCE_CAME_LATE ||
                    (stated->came_on != NEVER && stated->came_for == NULL);
    bool has_left = stated->exited_on != NEVER || stated->patient_state == PATIENT_DECEASED;
    return appointment->tenant->keep_missing > 0 && now < listed_until(appointment) &&
           !appointment->forgotten && !appointment->settled_by_call &&
           was != ATTENDANCE_CANCELLED && !has_come && !has_left;
}
