/*
 * When a heartbeat goes, and what it says. The centre holds a site's messages while its last
 * heartbeat shows a backlog, so one must go ahead of a burst and one behind it, and none may show
 * a backlog for the few changes of an ordinary minute.
 */
#pragma once

#include "common/protocol/heartbeat.h"
#include "plugin-agent/agent.h"

/* So many events waiting, or found by one read, are more than a trickle. */
#define PULSE_BURST 50

/* What the centre has been told on this connection. All zeroes is a new connection's. */
typedef struct {
    Instant sent_at; /* monotonic, like the next */
    Instant taken_at;
    bool behind;
    bool read_problem;
    bool lacks_tally;
} Pulse;

typedef enum {
    PULSE_NONE,
    PULSE_AHEAD,  /* of the events that wait, which are its backlog */
    PULSE_BEHIND, /* right after the last of them, with no backlog */
} PulseOrder;

/* Whether to count what waits and ask pulse_take(), with so many events in hand. */
bool pulse_may_be_due(const Pulse *pulse, const Agent *agent, int64_t in_hand);
/* Call it in the turn at the state that counted `waiting`, so that the tally agrees with that. */
PulseOrder pulse_take(Pulse *pulse, const Agent *agent, int64_t waiting, Heartbeat *heartbeat);
void pulse_note_sent(Pulse *pulse, const Agent *agent, const Heartbeat *heartbeat);
