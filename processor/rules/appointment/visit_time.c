#include "processor/rules/appointment/visit_time.h"

#include "common/protocol/day_only.h"

#define USUAL_REMINDING_HOUR (10 * HOUR)

bool visit_time_is_day_only(const Appointment *visit)
{
    return visit->facts.start.at != NEVER && day_only_applies(&visit->facts, visit->tenant->zone);
}

bool visit_time_goes_by_day(const Appointment *visit)
{
    return visit->rules->remind_at.set || visit_time_is_day_only(visit);
}

Instant visit_time_due_by(const Appointment *visit)
{
    return visit_time_due_by_start(visit, appointment_start(visit));
}

bool visit_time_lacks_hour(const Appointment *visit, Instant start)
{
    return visit_time_is_day_only(visit) || day_only_is_midnight(visit->tenant->zone, start);
}

Instant visit_time_due_by_start(const Appointment *visit, Instant start)
{
    return start != NEVER && visit_time_lacks_hour(visit, start)
               ? day_only_end(visit->tenant->zone, start)
               : start;
}

TimeText visit_time_format(const Appointment *visit, Instant start)
{
    Zone *zone = visit->tenant->zone;
    if (start == NEVER)
        return (TimeText){"no date"};
    return visit_time_lacks_hour(visit, start) ? day_format(zone_to_wall(zone, start))
                                               : zone_format(zone, start);
}

TimeOfDay visit_time_reminding_hour(const Appointment *visit)
{
    TimeOfDay own = visit->rules->remind_at;
    return own.set ? own : (TimeOfDay){visit_time_is_day_only(visit), USUAL_REMINDING_HOUR};
}

bool visit_time_is_remote(const Appointment *visit)
{
    return facts_kind_is(&visit->facts, VIRTUAL);
}
