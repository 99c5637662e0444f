/* A running agent: what its threads share, and the threads themselves. */
#pragma once

#include "common/amqp/broker_link.h"
#include "plugin-agent/state/state.h"

typedef struct {
    const AgentConfig *config;
    State *state;
    Id run_id;
    Dependency *openmrs;  /* NULL if the agent reads no database */
    Dependency *clinical; /* NULL unless it reads the clinical tables */
    BrokerLink publishing;
    BrokerLink listening;
    /* Held for a whole read: a row that a resync added in the middle of one would look deleted. */
    GMutex reading;

    GMutex watching;               /* the same for the clinical tables */
    _Atomic bool exporting;        /* so the outbox must keep what is confirmed */
    _Atomic int64_t found_by_read; /* changes, by the read that is running; else 0 */
    _Atomic bool read_failed;
    _Atomic Instant last_read;
    _Atomic Duration read_took;
    _Atomic Duration read_interval;
    _Atomic int64_t published;
} Agent;

/* Each takes the Agent, and runs until a stop is requested. */
void *reader_run(void *context);
void *watcher_run(void *context);
void *publisher_run(void *context);
void *listener_run(void *context);

BrokerGreeting listener_greet;
