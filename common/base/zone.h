/* IANA time zones from the system's tzdata. A "wall" time is a local reading counted as if UTC. */
#pragma once

#include "common/base/instant.h"

typedef GTimeZone Zone;

/* Takes a name in any letter case. The zone lives as long as the process. */
Zone *zone_find(const char *name, GError **error);
const char *zone_name(Zone *zone);

Instant zone_to_wall(Zone *zone, Instant instant);
/* A repeated hour gives its first pass. A skipped 02:30 gives 03:30, as it does in OpenMRS. */
Instant zone_from_wall(Zone *zone, Instant wall);
Instant zone_resolve(Zone *zone, WrittenTime time);
/* 2027-03-10 09:00 */
TimeText zone_format(Zone *zone, Instant instant);
