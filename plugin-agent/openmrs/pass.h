/* One pass over a snapshot's appointments. It reads the return dates, and then the bookings. */
#pragma once

#include "plugin-agent/openmrs/snapshot.h"
#include "plugin-agent/openmrs/twins.h"

typedef struct {
    Snapshot *snapshot;
    /* It takes those with these uuids, or if that is NULL, those that the next three choose. */
    const GPtrArray *uuids;
    Instant since;
    Instant until;             /* NEVER for no end, which takes the undated too */
    const GPtrArray *patients; /* their ids; NULL for all */

    VisitFloors floors;
    Twins *twins;
    SeenVisitor *visit;
    void *context;
} Pass;

MUST_USE bool pass_read_return_dates(const Pass *pass, GError **error);
MUST_USE bool pass_read_bookings(const Pass *pass, Module module, GError **error);
