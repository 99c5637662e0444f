#include "processor/rules/appointment/closure.h"

#include "processor/rules/appointment/eligibility.h"

/* One that only may have gone leaves the patient to be rung. */
static const Message *last_announced(const Appointment *appointment)
{
    Zone *zone = appointment->tenant->zone;
    Instant day = calendar_wall_midnight(zone, appointment_start(appointment));
    const Message *last = NULL;
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        bool has_gone = message->state == STATE_SENT || message->state == STATE_DELIVERED ||
                        message->reason == REASON_COMBINED;
        if (message->kind == KIND_ANNOUNCEMENT && has_gone &&
            appointment_addresses(appointment, message) &&
            calendar_wall_midnight(zone, message->start) == day &&
            (last == NULL || message->attempted_at >= last->attempted_at))
            last = message;
    }
    return last;
}

static bool was_announced_since(const Appointment *appointment, Instant since)
{
    const Message *last = last_announced(appointment);
    if (last == NULL || last->attempted_at < since)
        return false;
    const Announcement *announcement = appointment_announcement(appointment, last);
    return announcement != NULL && announcement->day_was_closed;
}

Closure closure_of(const Appointment *appointment, Instant now)
{
    const Tenant *tenant = appointment->tenant;
    Instant start = appointment_start(appointment);
    if (start <= now || eligibility_of_appointment(appointment) != REASON_NONE ||
        calendar_pause_around(&tenant->pause_dates, tenant->zone, start).until == NEVER)
        return CLOSURE_NONE;
    const Message *told = appointment_last_told(appointment);
    if (was_announced_since(appointment, told != NULL ? told->attempted_at : NEVER))
        return CLOSURE_ANNOUNCED;
    /* One that was moved within the day still has its patient coming on it. */
    bool expects_it = told != NULL && message_tells(told) == TELLS_TIME &&
                      told->wall / DAY == zone_to_wall(tenant->zone, start) / DAY;
    return expects_it ? CLOSURE_TOLD_TO_COME : CLOSURE_NOT_REMINDED;
}
