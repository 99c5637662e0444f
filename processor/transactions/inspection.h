/* Something that came from a site, before and after it has been checked. */
#pragma once

#include "common/protocol/event.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/site_command.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

typedef struct {
    char *routing_key;
    GBytes *body;
    Instant arrived;
    bool dead_lettered; /* the broker gave up on delivering it, so it may be what crashed us */
} Arrival;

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

Arrival *arrival_new(const char *routing_key, GBytes *body, Instant arrived);
void arrival_free(Arrival *arrival);

void arrival_inspect(const Store *store, const Arrival *arrival, Inspection *inspection);
void inspection_clear(Inspection *inspection);
/* The body as its sender wrote it: out of its envelope, if that can be opened. */
GBytes *arrival_readable_body(const Store *store, const Arrival *arrival);
