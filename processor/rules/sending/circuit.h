/*
 * Whether a provider may be called now. One circuit, kept in the database, serves all workers: it
 * opens when the provider is in trouble, and it paces calls to the provider's rate.
 */
#pragma once

#include "processor/rules/sending/attempt.h"

#define FAILURES_TO_OPEN 5

typedef struct {
    bool paused;
    int64_t failures; /* in a row */
    Instant opened_at;
    Instant probe_at; /* while it is open, the earliest next call */
    Instant closed_at;
    Instant next_slot;
    char problem[sizeof((SendResult){0}).detail];
} Circuit;

typedef enum {
    CIRCUIT_GO,
    CIRCUIT_BUSY, /* for a moment: keep the message in hand */
    CIRCUIT_SHUT, /* for a while: try another provider, or put the message back */
} CircuitAnswer;

/* Takes a turn if it says go, and otherwise says when to ask again. A rate of 0 is no limit. */
CircuitAnswer circuit_ask(Circuit *circuit, int64_t per_second, Duration call_timeout, Instant now,
                          Instant *again);
/* True if the provider now counts as down. `began` is when the call did. */
bool circuit_report(Circuit *circuit, const SendResult *result, Instant began, Instant now);
bool circuit_is_open(const Circuit *circuit);
/* up, down or paused. */
const char *circuit_state_name(const Circuit *circuit);
