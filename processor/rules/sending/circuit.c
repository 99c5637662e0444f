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

bool circuit_is_open(const Circuit *circuit)
{
    return circuit->opened_at != NEVER;
}

const char *circuit_state_name(const Circuit *circuit)
{
    if (circuit->paused)
        return "paused";
    return circuit_is_open(circuit) ? "down" : "up";
}

/* A long outage is probed less often. */
static Duration probe_wait(const Circuit *circuit, Instant now)
{
    return CLAMP((now - circuit->opened_at) / 4, SHORTEST_PROBE_WAIT, LONGEST_PROBE_WAIT);
}

static int64_t current_rate(const Circuit *circuit, int64_t per_second, Instant now)
{
    int64_t step = MAX(now - circuit->closed_at, 0) / RECOVERY_STEP;
    if (step >= RECOVERY_STEPS)
        return per_second;
    int64_t recovering = (int64_t)RECOVERY_RATE << step;
    return per_second > 0 ? MIN(per_second, recovering) : recovering;
}

CircuitAnswer circuit_ask(Circuit *circuit, int64_t per_second, Duration call_timeout, Instant now,
                          Instant *again)
{
    if (circuit->paused) {
        *again = now + PAUSE_RECHECK;
        return CIRCUIT_SHUT;
    }
    if (circuit_is_open(circuit) && now < circuit->probe_at) {
        *again = MIN(circuit->probe_at, now + probe_wait(circuit, now));
        return CIRCUIT_SHUT;
    }
    int64_t rate = current_rate(circuit, per_second, now);
    if (rate > 0 && circuit->next_slot > now + BURST) {
        *again = circuit->next_slot;
        return CIRCUIT_BUSY;
    }
    if (rate > 0)
        circuit->next_slot = MAX(circuit->next_slot, now) + SECOND / rate;
    /* This call is the probe. No other goes until it is answered or its time is up. */
    if (circuit_is_open(circuit))
        circuit->probe_at = now + call_timeout + probe_wait(circuit, now);
    return CIRCUIT_GO;
}

static void close_circuit(Circuit *circuit, Instant now)
{
    circuit->opened_at = NEVER;
    circuit->probe_at = NEVER;
    circuit->closed_at = now;
}

bool circuit_report(Circuit *circuit, const SendResult *result, Instant began, Instant now)
{
    bool was_open = circuit_is_open(circuit);
    /* A call from before the circuit opened says nothing new, and must not cut Retry-After short.
     */
    bool is_probe = was_open && began > circuit->opened_at;
    if (result->outcome == OUTCOME_ACCEPTED || result->outcome == OUTCOME_FAILED) {
        circuit->failures = 0;
        if (is_probe)
            close_circuit(circuit, now);
        return false;
    }
    circuit->failures++;
    g_strlcpy(circuit->problem, result->detail, sizeof circuit->problem);
    if (!was_open && circuit->failures < FAILURES_TO_OPEN && result->outcome != OUTCOME_ACCOUNT &&
        result->retry_after == 0)
        return false;
    if (!was_open)
        circuit->opened_at = now;
    Duration wait = result->retry_after > 0 ? result->retry_after : probe_wait(circuit, now);
    /* Each probe with an unknown outcome costs a patient their message, so those go rarely. */
    if (is_probe && result->outcome == OUTCOME_UNKNOWN)
        wait = MAX(wait, MIN(now - circuit->opened_at, 10 * LONGEST_PROBE_WAIT));
    circuit->probe_at = is_probe ? now + wait : MAX(circuit->probe_at, now + wait);
    return true;
}
