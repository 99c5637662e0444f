/*
 * Whether a provider may be sent to now. One circuit, kept in the database, serves all workers: it
 * opens when the provider is in trouble, and it paces attempts to the provider's rate.
 */
#pragma once

#include "processor/rules/sending/attempt.h"

#define FAILURES_TO_OPEN 5

/* The refusals since the provider last accepted a message. */
typedef struct {
    Instant since;                                    /* when the first of those attempts began */
    int64_t refusal;                                  /* the latest kind */
    int64_t count;                                    /* of the recipients that got it */
    char marks[FAILURES_TO_OPEN * sizeof "ffff" + 1]; /* the first of them */
    Instant round_began; /* in each round, every refused message is the probe once */
} RefusalRun;

typedef struct {
    Instant began;
    /* Of the recipient: enough of a hash to tell a few apart, and too little to name anyone. */
    uint16_t mark;
    Instant refused_at; /* when this message was refused before, if it was */
} CircuitAttempt;

typedef struct {
    bool paused;
    Instant silent_since; /* when it should have called back, and has not; or NEVER */
    int64_t failures;     /* in a row */
    Instant opened_at;
    Instant probe_at; /* while it is open, the earliest next attempt */
    Instant closed_at;
    Instant next_slot;
    RefusalRun run;
    Instant cleared_at;  /* when an accepted message last ended a run */
    Instant revive_from; /* what it has refused since then is still to be put back */
    char problem[sizeof((SendResult){0}).detail];
} Circuit;

typedef enum {
    CIRCUIT_GO,
    CIRCUIT_BUSY, /* for a moment: keep the message in hand */
    CIRCUIT_SHUT, /* for a while: try another provider, or park the message */
} CircuitAnswer;

/* Least first. */
typedef enum {
    ROOM_FOR_NONE,
    ROOM_FOR_PROBE,
    ROOM_FOR_ALL,
} CircuitRoom;

/* How many of the messages that are parked on it are worth waking. */
CircuitRoom circuit_room(const Circuit *circuit, Instant now);
/* Takes a turn if it says go, and if it is busy says when to ask again. Attempts keep `spacing`. */
CircuitAnswer circuit_ask(Circuit *circuit, Duration spacing, Duration attempt_timeout, Instant now,
                          Instant *again);
/* Whether a message that was refused before must leave the probe to others for now. */
bool circuit_saves_probe(const Circuit *circuit, Instant refused_at, Instant now);
/* True if the provider counts as down, so that the result says nothing about the message. */
bool circuit_report(Circuit *circuit, const SendResult *result, CircuitAttempt attempt,
                    Instant now);
bool circuit_is_open(const Circuit *circuit);
/* Open, or silent. */
bool circuit_is_down(const Circuit *circuit);
/* up, down or paused. */
const char *circuit_state_name(const Circuit *circuit);
