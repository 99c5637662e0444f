#include "processor/rules/plan/timing.h"

#include "processor/rules/appointment/companions.h"

/* Leaves time for retries before the quiet hours begin. */
#define EVENING_MARGIN (30 * MINUTE)

static SendTime first_free_time(const Tenant *tenant, Instant from, Instant limit)
{
    SendTime time = {.at = from};
    while (time.at < limit) {
        Period pause = calendar_pause_around(&tenant->pause_dates, tenant->zone, time.at);
        Period quiet = calendar_quiet_around(&tenant->quiet, tenant->zone, time.at);
        if (pause.until != NEVER)
            time = (SendTime){pause.until, REASON_PAUSED};
        else if (quiet.until != NEVER)
            time = (SendTime){quiet.until, time.cause ? time.cause : REASON_QUIET_HOURS};
        else
            return time;
    }
    return (SendTime){NEVER, time.cause};
}

SendTime timing_for(const Message *message, const Tenant *tenant, bool may_go_early, Instant now)
{
    Instant soonest = MAX(now, message->not_before);
    Instant wanted = MAX(soonest, message->ready_at);
    /* A patient who has just written is awake. */
    if (kind_traits(message->kind)->is_answer)
        return (SendTime){.at = wanted < message->expires_at ? wanted : NEVER};
    SendTime time = first_free_time(tenant, wanted, message->expires_at);
    if (time.at != NEVER || time.cause != REASON_QUIET_HOURS || !may_go_early)
        return time;
    Instant nightfall = calendar_quiet_around(&tenant->quiet, tenant->zone, wanted).from;
    Instant evening = MAX(soonest, nightfall - EVENING_MARGIN);
    return (SendTime){first_free_time(tenant, evening, nightfall).at, REASON_QUIET_HOURS};
}

Instant timing_of_reminder(const Appointment *appointment, int offset_index)
{
    const MessageRules *rules = appointment->rules;
    Zone *zone = appointment->tenant->zone;
    Instant start = companions_first_start(appointment);
    const Duration *offsets = rules->offsets.before_start;
    if (!rules->remind_at.set)
        return MAX(start - offsets[offset_index], 1);
    int64_t days_before = offsets[offset_index] / DAY;
    if (offset_index > 0 && offsets[offset_index - 1] / DAY == days_before)
        return NEVER;
    Instant day = calendar_wall_midnight(zone, start) - days_before * DAY;
    Instant ready = zone_from_wall(zone, day + rules->remind_at.since_midnight);
    if (ready < start)
        return MAX(ready, 1);
    /* The hour is after the start. If this is the only reminder, it goes the day before. */
    return offset_index == 0 ? MAX(ready - DAY, 1) : NEVER;
}

Instant timing_spoken_start(const Appointment *appointment)
{
    Zone *zone = appointment->tenant->zone;
    Instant start = companions_first_start(appointment);
    if (!appointment->rules->remind_at.set || start == NEVER)
        return start;
    return zone_from_wall(zone, calendar_wall_midnight(zone, start));
}

/* Its own time is still true, if it was told that before the trip had an earlier visit. */
bool timing_names_start(const Appointment *appointment, const Message *message)
{
    Zone *zone = appointment->tenant->zone;
    Duration unit = appointment->rules->remind_at.set ? DAY : MINUTE;
    Instant start = appointment_start(appointment);
    if (message_tells(message) != TELLS_TIME || start == NEVER)
        return false;
    return message->wall / unit == zone_to_wall(zone, start) / unit ||
           message->wall / unit == zone_to_wall(zone, companions_first_start(appointment)) / unit;
}
