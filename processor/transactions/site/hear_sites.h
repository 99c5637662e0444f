/*
 * What a batch says of its sites. Holds are raised here, in the commit that stores their evidence,
 * so that no worker can see a doubtful change without its hold.
 */
#pragma once

#include "processor/rules/hold/doubts.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* A visit that was moved or called off, or put back. */
typedef struct {
    const Tenant *tenant;
    Instant changed_at; /* NEVER if it was put back */
} VisitChange;

typedef struct {
    const GArray *inspections;
    const GArray *changes; /* VisitChanges, of appointments that are saved already */
    const Doubts *doubts;
    bool is_live;   /* and no replay, whose heartbeats and times are old */
    bool caught_up; /* nothing has waited long, so a heartbeat's clock can be judged */
} SiteNews;

MUST_USE bool hear_sites(Store *store, const SiteNews *news, GError **error);
