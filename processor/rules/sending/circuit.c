#include "processor/rules/sending/circuit.h"

#define SHORTEST_PROBE_WAIT (2 * SECOND)
#define LONGEST_PROBE_WAIT MINUTE
#define PAUSE_RECHECK (10 * SECOND)
/* Calls may run this far ahead of their slots, so that they can be claimed in batches. */
#define BURST (100 * MILLISECOND)
/* After an outage the backlog starts at this rate, which doubles each step until it is no limit. */
#define RECOVERY_RATE 10
#define RECOVERY_STEP (2 * SECOND)
#define RECOVERY_STEPS 10

bool gate_is_open_circuit(const Gate *gate)
{
    return gate->opened_at != NEVER;
}

const char *gate_state_name(const Gate *gate)
{
    if (gate->paused)
        return "paused";
    return gate_is_open_circuit(gate) ? "down" : "up";
}

/* A long outage is probed less often. */
static Duration probe_wait(const Gate *gate, Instant now)
{
    return CLAMP((now - gate->opened_at) / 4, SHORTEST_PROBE_WAIT, LONGEST_PROBE_WAIT);
}

static int64_t current_rate(const Gate *gate, int64_t per_second, Instant now)
{
    int64_t step = MAX(now - gate->closed_at, 0) / RECOVERY_STEP;
    if (step >= RECOVERY_STEPS)
        return per_second;
    int64_t recovering = (int64_t)RECOVERY_RATE << step;
    return per_second > 0 ? MIN(per_second, recovering) : recovering;
}

GateAnswer gate_ask(Gate *gate, int64_t per_second, Duration call_timeout, Instant now,
                    Instant *again)
{
    if (gate->paused) {
        *again = now + PAUSE_RECHECK;
        return GATE_SHUT;
    }
    if (gate_is_open_circuit(gate) && now < gate->probe_at) {
        *again = MIN(gate->probe_at, now + probe_wait(gate, now));
        return GATE_SHUT;
    }
    int64_t rate = current_rate(gate, per_second, now);
    if (rate > 0 && gate->next_slot > now + BURST) {
        *again = gate->next_slot;
        return GATE_BUSY;
    }
    if (rate > 0)
        gate->next_slot = MAX(gate->next_slot, now) + SECOND / rate;
    /* This call is the probe. No other goes until it is answered or its time is up. */
    if (gate_is_open_circuit(gate))
        gate->probe_at = now + call_timeout + probe_wait(gate, now);
    return GATE_GO;
}

static void close_circuit(Gate *gate, Instant now)
{
    gate->opened_at = NEVER;
    gate->probe_at = NEVER;
    gate->closed_at = now;
}

bool gate_report(Gate *gate, const SendResult *result, Instant began, Instant now)
{
    bool was_open = gate_is_open_circuit(gate);
    /* A call from before the circuit opened says nothing new, and must not cut Retry-After short.
     */
    bool is_probe = was_open && began > gate->opened_at;
    if (result->outcome == OUTCOME_ACCEPTED || result->outcome == OUTCOME_FAILED) {
        gate->failures = 0;
        if (is_probe)
            close_circuit(gate, now);
        return false;
    }
    gate->failures++;
    g_strlcpy(gate->problem, result->detail, sizeof gate->problem);
    if (!was_open && gate->failures < FAILURES_TO_OPEN && result->outcome != OUTCOME_ACCOUNT &&
        result->retry_after == 0)
        return false;
    if (!was_open)
        gate->opened_at = now;
    Duration wait = result->retry_after > 0 ? result->retry_after : probe_wait(gate, now);
    /* Each probe with an unknown outcome costs a patient their message, so those go rarely. */
    if (is_probe && result->outcome == OUTCOME_UNKNOWN)
        wait = MAX(wait, MIN(now - gate->opened_at, 10 * LONGEST_PROBE_WAIT));
    gate->probe_at = is_probe ? now + wait : MAX(gate->probe_at, now + wait);
    return true;
}
