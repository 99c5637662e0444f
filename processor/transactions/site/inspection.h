/* What an arrival turns out to be, or why it is refused. */
#pragma once

#include "common/protocol/event.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/site_command.h"
#include "processor/queues/arrival.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* Exactly one of `event`, `clinical`, `is_heartbeat`, `is_declining` and `refusal` is set. */
typedef struct {
    Route route;
    const Tenant *tenant;
    Event *event;
    ClinicalEvent *clinical;
    bool is_heartbeat;
    Heartbeat heartbeat;
    bool is_declining;
    Declining declining;
    GError *refusal;
} Inspection;

void arrival_inspect(const Store *store, const Arrival *arrival, Inspection *inspection);
void inspection_clear(Inspection *inspection);
/* The body as its sender wrote it: out of its envelope, if that can be opened. */
GBytes *arrival_readable_body(const Store *store, const Arrival *arrival);
