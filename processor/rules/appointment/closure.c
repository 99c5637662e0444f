#include "processor/rules/appointment/closure.h"

#include "processor/rules/appointment/eligibility.h"

/* One that only may have gone leaves the patient to be rung. */
static bool was_announced_since(const Appointment *appointment, Instant since)
{
    Zone *zone = appointment->tenant->zone;
    Instant day = calendar_wall_midnight(zone, appointment_start(appointment));
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        bool has_gone = message->state == STATE_SENT || message->state == STATE_DELIVERED ||
                        message->reason == REASON_COMBINED;
        if (message->kind == KIND_ANNOUNCEMENT && has_gone && message->attempted_at >= since &&
            appointment_addresses(appointment, message) &&
            calendar_wall_midnight(zone, message->start) == day)
            return true;
    }
    return false;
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
