#include "processor/queues/arrival.h"

Arrival *arrival_new(const char *routing_key, GBytes *body, Instant arrived)
{
    Arrival *arrival = g_new(Arrival, 1);
    *arrival = (Arrival){
        .routing_key = g_strdup(routing_key), .body = g_bytes_ref(body), .arrived = arrived};
    return arrival;
}

void arrival_free(Arrival *arrival)
{
    g_free(arrival->routing_key);
    g_bytes_unref(arrival->body);
    g_free(arrival);
}
