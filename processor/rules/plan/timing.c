#include "processor/rules/plan/timing.h"

#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/visit_time.h"

/* Leaves time for retries before the quiet hours begin. */
#define EVENING_MARGIN (30 * MINUTE)
/* Later in its day than this, a patient who is reminded of a visit can hardly still come. */
#define LAST_REMINDER_OF_DAY (15 * HOUR)

static SendTime first_free_time(const Tenant *tenant, const Message *message, Instant from)
{
    bool heeds_pauses = !kind_traits(message->kind)->goes_in_pause;
    SendTime time = {.at = from};
    while (time.at < message->expires_at) {
        Period pause = calendar_pause_around(&tenant->pause_dates, tenant->zone, time.at);
        Period quiet = calendar_quiet_around(&tenant->quiet, tenant->zone, time.at);
        if (pause.until != NEVER && heeds_pauses)
            time = (SendTime){.at = pause.until, .cause = REASON_PAUSED};
        else if (quiet.until != NEVER)
            time = (SendTime){.at = quiet.until,
                              .cause = time.cause ? time.cause : REASON_QUIET_HOURS};
        else
            return time;
    }
    return (SendTime){.at = NEVER, .cause = time.cause};
}

/* The last stretch that is free before the quiet hours and pauses in which `shut` falls. */
static Period evening_before(const Tenant *tenant, Instant shut)
{
    Instant nightfall = shut;
    for (Instant at = shut;; at = nightfall - MINUTE) {
        Period pause = calendar_pause_around(&tenant->pause_dates, tenant->zone, at);
        Period quiet = calendar_quiet_around(&tenant->quiet, tenant->zone, at);
        if (pause.until == NEVER && quiet.until == NEVER)
            return (Period){nightfall - EVENING_MARGIN, nightfall};
        /* Where a clock change skips its beginning, that reads as later than it was. */
        nightfall = MIN(at, pause.until != NEVER ? pause.from : quiet.from);
    }
}

Period timing_before_pause(const Appointment *appointment, const Message *message)
{
    const Tenant *tenant = appointment->tenant;
    bool ever_closes = tenant->pause_dates.dated.count > 0 || tenant->pause_dates.weekly != 0;
    if (message->kind != KIND_REMINDER || !ever_closes ||
        first_free_time(tenant, message, message->ready_at).cause != REASON_PAUSED)
        return (Period){0};
    Period eve = evening_before(tenant, message->ready_at);
    TimeOfDay hour = visit_time_reminding_hour(appointment);
    Instant day = calendar_wall_midnight(tenant->zone, eve.from);
    if (hour.set)
        eve.from = MIN(eve.from, zone_from_wall(tenant->zone, day + hour.since_midnight));
    return eve;
}

static SendTime time_within(const Tenant *tenant, const Message *message, Period period,
                            Instant soonest, Reason cause)
{
    Instant due = first_free_time(tenant, message, period.from).at;
    Instant at = first_free_time(tenant, message, MAX(soonest, period.from)).at;
    return (SendTime){at < period.until ? at : NEVER, cause, due};
}

SendTime timing_for(const Appointment *appointment, const Message *message, bool may_go_early,
                    Instant now)
{
    const Tenant *tenant = appointment->tenant;
    Instant soonest = MAX(now, message->not_before);
    Instant wanted = MAX(soonest, message->ready_at);
    /* A patient who has just written is awake. */
    if (kind_traits(message->kind)->is_answer)
        return (SendTime){.at = wanted < message->expires_at ? wanted : NEVER};
    Period eve = timing_before_pause(appointment, message);
    if (soonest < eve.until) {
        SendTime early = time_within(tenant, message, eve, soonest, REASON_PAUSED);
        if (early.at != NEVER)
            return early;
    }
    SendTime time = first_free_time(tenant, message, wanted);
    if (time.at != NEVER || time.cause != REASON_QUIET_HOURS || !may_go_early)
        return time;
    return time_within(tenant, message, evening_before(tenant, wanted), soonest,
                       REASON_QUIET_HOURS);
}

/* A visit with no time may be kept at dawn, so its own day is too late to be reminded. */
int64_t timing_days_before(const Appointment *appointment, Duration offset)
{
    return MAX(offset / DAY, visit_time_is_day_only(appointment) ? 1 : 0);
}

Instant timing_of_reminder(const Appointment *appointment, int offset_index)
{
    TimeOfDay hour = visit_time_reminding_hour(appointment);
    Zone *zone = appointment->tenant->zone;
    Instant start = companions_first_start(appointment);
    const Duration *offsets = appointment->rules->offsets.before_start;
    if (!hour.set)
        return MAX(start - offsets[offset_index], 1);
    int64_t days_before = timing_days_before(appointment, offsets[offset_index]);
    if (offset_index > 0 &&
        timing_days_before(appointment, offsets[offset_index - 1]) == days_before)
        return NEVER;
    Instant day = calendar_wall_midnight(zone, start) - days_before * DAY;
    Instant ready = zone_from_wall(zone, day + hour.since_midnight);
    if (ready < start)
        return MAX(ready, 1);
    /* The hour is after the start. If this is the only reminder, it goes the day before. */
    return offset_index == 0 ? MAX(ready - DAY, 1) : NEVER;
}

Instant timing_last_reminder(const Appointment *appointment)
{
    if (!visit_time_is_day_only(appointment))
        return companions_first_start(appointment);
    return zone_from_wall(appointment->tenant->zone,
                          timing_wall(appointment) + LAST_REMINDER_OF_DAY);
}

Instant timing_as_spoken(const Appointment *appointment, Instant start)
{
    Zone *zone = appointment->tenant->zone;
    if (!visit_time_goes_by_day(appointment) || start == NEVER)
        return start;
    return zone_from_wall(zone, calendar_wall_midnight(zone, start));
}

Instant timing_spoken_start(const Appointment *appointment)
{
    return timing_as_spoken(appointment, companions_first_start(appointment));
}

Instant timing_wall(const Appointment *appointment)
{
    Zone *zone = appointment->tenant->zone;
    Instant start = companions_first_start(appointment);
    if (visit_time_is_day_only(appointment))
        return calendar_wall_midnight(zone, start);
    return start != NEVER ? zone_to_wall(zone, start) : NEVER;
}

bool timing_is_day_alone(Instant wall)
{
    return wall != NEVER && wall % DAY == 0;
}

/* Its own time is still true, if it was told that before the trip had an earlier visit. */
bool timing_names_wall(const Appointment *appointment, Instant wall)
{
    Zone *zone = appointment->tenant->zone;
    Duration unit = visit_time_goes_by_day(appointment) || timing_is_day_alone(wall) ? DAY : MINUTE;
    Instant start = appointment_start(appointment);
    return start != NEVER &&
           (wall / unit == zone_to_wall(zone, start) / unit ||
            wall / unit == zone_to_wall(zone, companions_first_start(appointment)) / unit);
}

bool timing_names_start(const Appointment *appointment, const Message *message)
{
    return message_tells(message) == TELLS_TIME && timing_names_wall(appointment, message->wall) &&
           message->says_remote == visit_time_is_remote(appointment);
}
