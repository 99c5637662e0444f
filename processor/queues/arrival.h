/* Something that came from a site, before it has been checked. */
#pragma once

#include "common/base/instant.h"

typedef struct {
    char *routing_key;
    GBytes *body;
    Instant arrived;
    bool dead_lettered;     /* the broker gave up on delivering it, so it may be what crashed us */
    bool was_kept;          /* it comes from among the rejected */
    const char *unstorable; /* why the database will not have it, borrowed; or NULL */
    const char *refusal;    /* by the role that took it in, borrowed; or NULL */
    GBytes *identity;       /* borrowed: what a repeat shares, if the body is sealed afresh */
} Arrival;

Arrival *arrival_new(const char *routing_key, GBytes *body, Instant arrived);
void arrival_free(Arrival *arrival);
