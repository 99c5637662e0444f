#include "common/protocol/day_only.h"

static Instant midnight_after(Zone *zone, Instant instant, int days)
{
    Instant wall = zone_to_wall(zone, instant);
    return zone_from_wall(zone, wall - wall % DAY + days * DAY);
}

bool day_only_is_midnight(Zone *zone, Instant instant)
{
    return instant != NEVER && instant == midnight_after(zone, instant, 0);
}

Instant day_only_end(Zone *zone, Instant instant)
{
    return midnight_after(zone, instant, 1);
}

bool day_only_applies(const Facts *facts, Zone *zone)
{
    Instant start = zone_resolve(zone, facts->start);
    Instant end = zone_resolve(zone, facts->end);
    return start != NEVER && (facts->all_day || day_only_is_midnight(zone, start) ||
                              (end > start && zone_to_wall(zone, end) % DAY >= DAY - MINUTE));
}
