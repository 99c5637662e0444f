/*
 * The jobs that a worker holds, in a lane for each provider, so that a slow provider delays no
 * other. Within a lane tenants take turns, so that one's flood does not delay the rest.
 */
#pragma once

#include "processor/queues/job.h"

typedef struct {
    SendJob job;
    uint64_t tag; /* the delivery's */
    Instant received;
} Ticket;

typedef struct {
    const char *provider; /* interned */
    int64_t in_flight;
    Instant not_before;
    int64_t claim_limit; /* how many to claim at once: few while the provider's rate is the limit */
    GHashTable *queues;
    GQueue turns;
} Lane;

typedef struct {
    GHashTable *by_provider;
    GHashTable *held; /* message ids */
} Lanes;

void lanes_init(Lanes *lanes);
void lanes_clear(Lanes *lanes);
Lane *lanes_get(Lanes *lanes, const char *provider);
/* Takes ownership. A ticket that was held before goes back to the front. */
void lanes_put(Lanes *lanes, const char *provider, Ticket *ticket, bool to_front);
Ticket *lanes_take(Lanes *lanes, Lane *lane);
bool lanes_hold_message(const Lanes *lanes, const Id *message_id);
/* Providers' names to their attempts in flight. */
GHashTable *lanes_count_in_flight(const Lanes *lanes);
/* Their tags died with the connection, and the broker will deliver them again. */
void lanes_drop_tickets(Lanes *lanes);
