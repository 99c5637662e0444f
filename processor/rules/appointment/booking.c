#include "processor/rules/appointment/booking.h"

#include "processor/rules/appointment/visit_time.h"

/* One that only runs past midnight is still a booking of one day. */
#define LONGEST_NIGHT (12 * HOUR)
/* Bookings that are made within this time of each other are made together. */
#define ONE_SITTING (15 * MINUTE)

static Instant day_of(const Appointment *appointment, Instant at)
{
    return at != NEVER ? calendar_wall_midnight(appointment->tenant->zone, at) : NEVER;
}

Instant booking_first_day(const Appointment *appointment)
{
    return calendar_wall_midnight(appointment->tenant->zone, appointment_start(appointment));
}

Instant booking_end(const Appointment *appointment)
{
    Instant start = appointment_start(appointment);
    Instant end = zone_resolve(appointment->tenant->zone, appointment->facts.end);
    return start != NEVER && end > start && end - start <= LONGEST_BOOKING ? end : start;
}

Instant booking_last_day(const Appointment *appointment)
{
    Instant end = booking_end(appointment);
    /* An end at midnight belongs to the day before. */
    return end - appointment_start(appointment) > LONGEST_NIGHT ? day_of(appointment, end - 1)
                                                                : booking_first_day(appointment);
}

TimeText booking_shown_start(const Appointment *appointment)
{
    Instant start = appointment_start(appointment);
    return start != NEVER && appointment->facts.time_in_doubt
               ? day_format(booking_first_day(appointment))
               : visit_time_format(appointment, start);
}

/* The centre may first hear of a booking long after it was made, so the site's word comes first. */
Instant booking_made_on(const Appointment *appointment)
{
    Instant stated = appointment->facts.booked_on;
    if (stated != NEVER && appointment->never_moved)
        return stated;
    return MAX(stated, day_of(appointment, appointment->booked_at));
}

static bool is_made_on_its_day(const Appointment *appointment)
{
    return appointment_start(appointment) != NEVER &&
           booking_made_on(appointment) == booking_first_day(appointment);
}

/* One that is moved to today may have been reminded of another day, which must be put right. */
bool booking_is_walk_in(const Appointment *appointment)
{
    return facts_kind_is(&appointment->facts, WALK_IN) && appointment->never_moved &&
           is_made_on_its_day(appointment);
}

bool booking_has_walked_in(const Appointment *appointment)
{
    const Facts *facts = &appointment->facts;
    return facts->came_on != NEVER && facts->came_on == booking_first_day(appointment) &&
           (facts_kind_is(facts, WALK_IN) || is_made_on_its_day(appointment));
}

bool booking_makes_up_for(const Appointment *later, const Appointment *missed)
{
    Instant day = booking_first_day(missed);
    Instant made_on = booking_made_on(later);
    if (booking_first_day(later) <= day || made_on < day)
        return false;
    if (made_on > day || !is_made_on_its_day(missed))
        return true;
    /* Both were booked on the missed day, as a series is that begins at once. */
    return later->booked_at > MAX(appointment_start(missed), missed->booked_at + ONE_SITTING);
}
