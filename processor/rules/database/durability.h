/* Whether the database keeps its commits. A lost `sending` is a reminder sent twice. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* By the server's own variables. */
typedef struct {
    bool flushes_each_commit;
    bool has_binary_log;
    bool syncs_binary_log;
    bool is_semi_synchronous;
    bool waits_after_sync;
    bool waits_for_days; /* before it goes on without a replica */
    bool has_replica;
} Durability;

/* What to set, as static texts; none if no commit can be lost. */
GPtrArray *durability_faults(Durability durability);
/* Whether every commit waits for a replica that is not there. */
bool durability_stops_writes(Durability durability);
