#include "processor/rules/hold/mass_change.h"

#include "common/protocol/status_group.h"
#include "processor/rules/appointment/eligibility.h"

/* Stands for the start of a visit that had no date, or one too old to have been heard of. */
#define LONG_AGO ((Instant)1)
#define PAUSE SECOND
/* No person changes so many so quickly, and then a longer pause may be the link's. */
#define LONG_RUN 10
#define PAUSE_IN_LONG_RUN (3 * SECOND)
#define LONGEST_SETTLING (30 * SECOND)
/* Ordinary changes are held along with the rest, and nobody will undo those. */
#define ORDINARY_PERCENT 10

Instant mass_change_standing_start(const Appointment *appointment)
{
    bool is_off = event_type_ends_appointment(appointment_last_event(appointment)) ||
                  status_group_of(appointment->facts.status) == STATUS_CANCELLED;
    Instant start = appointment_start(appointment);
    return is_off || appointment->precedence == 0 ? NEVER : MAX(start, LONG_AGO);
}

/* No patient was to be told of a request, as when thousands give way to their return dates. */
static bool was_only_requested(const Appointment *appointment, const Event *event)
{
    return event->type == EVENT_VOIDED &&
           eligibility_of_appointment(appointment) == REASON_NOT_CONFIRMED;
}

Instant mass_change_start_before(const Appointment *appointment, const Event *event)
{
    if (was_only_requested(appointment, event))
        return NEVER;
    return appointment->precedence == 0 && event->redated ? LONG_AGO
                                                          : mass_change_standing_start(appointment);
}

bool mass_change_covers(const Hold *hold, Instant changed_at)
{
    return hold != NULL && changed_at != NEVER && changed_at >= hold->changes.from &&
           changed_at <= hold->changes.until;
}

bool mass_change_note(Appointment *appointment, Instant before, Instant at, const Hold *hold,
                      Instant now)
{
    /* The site chose it, and no patient is told, so a hold would guard nothing. */
    if (appointment_is_excluded(appointment))
        return false;
    Instant after = mass_change_standing_start(appointment);
    bool continues = mass_change_covers(hold, appointment->changed_at) ||
                     (appointment->changed_at != NEVER &&
                      ABS(at - appointment->changed_at) <= MASS_CHANGE_WINDOW);
    /* An UPDATE with no WHERE also brings past visits into the future. */
    bool matters = before != NEVER && MAX(before, after) > now;
    if (after == before || (!continues && !matters))
        return false;
    if (!continues)
        appointment->start_before = before;
    appointment->changed_at = after != appointment->start_before ? at : NEVER;
    return true;
}

Period mass_change_find(const Tenant *tenant, const GArray *changes, int64_t unchanged)
{
    int64_t upcoming = unchanged + changes->len;
    guint first = 0;
    for (guint last = 0; last < changes->len; last++) {
        Instant at = g_array_index(changes, Instant, last);
        while (at - g_array_index(changes, Instant, first) > MASS_CHANGE_WINDOW)
            first++;
        int64_t count = last - first + 1;
        if (count >= tenant->mass_change_visits &&
            count * 100 >= upcoming * tenant->mass_change_percent)
            return (Period){at - MASS_CHANGE_WINDOW, at + MASS_CHANGE_WINDOW};
    }
    return (Period){0};
}

void mass_change_widen(Hold *hold, Period changes)
{
    bool is_new = hold->changes.until == NEVER;
    hold->changes.from = is_new ? changes.from : MIN(hold->changes.from, changes.from);
    hold->changes.until = MAX(hold->changes.until, changes.until);
}

bool mass_change_is_undone(const Tenant *tenant, const Hold *hold, int64_t left)
{
    return left < tenant->mass_change_visits && left * 100 <= hold->visits * ORDINARY_PERCENT;
}

Instant change_run_ends_at(const ChangeRun *run)
{
    return run->last_at + (run->length < LONG_RUN ? PAUSE : PAUSE_IN_LONG_RUN);
}

void change_run_extend(ChangeRun *run, Instant now)
{
    run->length = now < change_run_ends_at(run) ? run->length + 1 : 1;
    run->last_at = now;
}

Instant mass_change_settles_at(const Appointment *appointment, const ChangeRun *run)
{
    if (appointment->changed_at == NEVER)
        return NEVER;
    return MIN(change_run_ends_at(run), appointment->heard_at + LONGEST_SETTLING);
}
