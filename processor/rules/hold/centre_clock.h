/*
 * Whether the centre's own clock can be believed. From inside, a jump looks just like an outage,
 * so sites' clocks are asked. The database and the brokers often share the machine, and are not.
 */
#pragma once

#include "common/base/instant.h"

typedef struct {
    Instant trusted_at; /* the last reading that was believed; NEVER before the first */
    Instant latest_at;  /* the highest reading, believed or not, since stored times were mended */
    bool is_assumed;    /* it was taken on trust after a jump, and nobody has confirmed it yet */
} CentreClock;

/* Stored by number. */
typedef enum {
    WITNESS_SILENT = 0,
    WITNESS_AGREES = 1,
    WITNESS_DISAGREES = 2,
} Witness;

typedef struct {
    int64_t agreeing;
    int64_t disagreeing;
    Duration soonest; /* the shortest wait between heartbeats; 0 if no site has an agent */
} Witnesses;

typedef enum {
    CLOCK_DOUBTED,
    CLOCK_ASSUMED, /* good enough to send by, which can be put right, but not to erase by */
    CLOCK_CONFIRMED,
} ClockVerdict;

/* How far `now` is from the last reading that was believed, or 0 if that is no jump. */
Duration centre_clock_jump(const CentreClock *clock, Instant now);
/* `error` is the site's clock less ours, and `usual_error` what that was before the jump. */
Witness centre_clock_witness(Duration jump, Duration error, Duration usual_error);
ClockVerdict centre_clock_judge(Duration jump, Witnesses witnesses, Duration doubted_for);
/* Whether times from a clock that ran ahead may be stored. */
bool centre_clock_ran_ahead(const CentreClock *clock, Instant now);
