/*
 * Whether a provider may be called now. One gate, kept in the database, serves all workers: it
 * holds the rate limit, and the circuit that opens when the provider is in trouble.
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
} Gate;

typedef enum {
    GATE_GO,
    GATE_BUSY, /* for a moment: keep the message in hand */
    GATE_SHUT, /* for a while: try another provider, or put the message back */
} GateAnswer;

/* Takes a turn if it says go, and otherwise says when to ask again. A rate of 0 is no limit. */
GateAnswer gate_ask(Gate *gate, int64_t per_second, Duration call_timeout, Instant now,
                    Instant *again);
/* True if the provider now counts as down. `began` is when the call did. */
bool gate_report(Gate *gate, const SendResult *result, Instant began, Instant now);
bool gate_is_open_circuit(const Gate *gate);
/* up, down or paused. */
const char *gate_state_name(const Gate *gate);
