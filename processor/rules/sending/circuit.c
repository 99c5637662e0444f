#include "processor/rules/sending/circuit.h"

#include <string.h>

#define SHORTEST_PROBE_WAIT (2 * SECOND)
#define LONGEST_PROBE_WAIT MINUTE
/* Attempts may run this far ahead of their slots, so that they can be claimed in batches. */
#define BURST (100 * MILLISECOND)
/* After an outage the backlog starts at this rate, which doubles each step until it is no limit. */
#define RECOVERY_RATE 10
#define RECOVERY_STEP (2 * SECOND)
#define RECOVERY_STEPS 10

bool circuit_is_open(const Circuit *circuit)
{
    return circuit->opened_at != NEVER;
}

bool circuit_is_down(const Circuit *circuit)
{
    return circuit_is_open(circuit) || circuit->silent_since != NEVER;
}

const char *circuit_state_name(const Circuit *circuit)
{
    if (circuit->paused)
        return "paused";
    return circuit_is_down(circuit) ? "down" : "up";
}

/* A long outage is probed less often. */
static Duration probe_wait(const Circuit *circuit, Instant now)
{
    return CLAMP((now - circuit->opened_at) / 4, SHORTEST_PROBE_WAIT, LONGEST_PROBE_WAIT);
}

static Duration current_spacing(const Circuit *circuit, Duration spacing, Instant now)
{
    int64_t step = MAX(now - circuit->closed_at, 0) / RECOVERY_STEP;
    if (step >= RECOVERY_STEPS)
        return spacing;
    return MAX(spacing, SECOND / ((int64_t)RECOVERY_RATE << step));
}

CircuitRoom circuit_room(const Circuit *circuit, Instant now)
{
    if (circuit->paused || circuit->silent_since != NEVER)
        return ROOM_FOR_NONE;
    if (!circuit_is_open(circuit))
        return ROOM_FOR_ALL;
    return now < circuit->probe_at ? ROOM_FOR_NONE : ROOM_FOR_PROBE;
}

CircuitAnswer circuit_ask(Circuit *circuit, Duration spacing, Duration attempt_timeout, Instant now,
                          Instant *again)
{
    if (circuit_room(circuit, now) == ROOM_FOR_NONE)
        return CIRCUIT_SHUT;
    Duration gap = current_spacing(circuit, spacing, now);
    if (gap > 0 && circuit->next_slot > now + BURST) {
        *again = circuit->next_slot;
        return CIRCUIT_BUSY;
    }
    if (gap > 0)
        circuit->next_slot = MAX(circuit->next_slot, now) + gap;
    /* This attempt is the probe. No other goes until it is answered or its time is up. */
    if (circuit_is_open(circuit))
        circuit->probe_at = now + attempt_timeout + probe_wait(circuit, now);
    return CIRCUIT_GO;
}

static bool refuses_everyone(const Circuit *circuit)
{
    return circuit_is_open(circuit) && circuit->run.count >= FAILURES_TO_OPEN;
}

static bool is_yet_to_probe(const Circuit *circuit, Instant refused_at)
{
    return refused_at <= circuit->opened_at || refused_at < circuit->run.round_began;
}

/*
 * A refused message may have a bad number, which would prove nothing. So the probe is offered first
 * to the untried, a turn later to those yet to probe in this round, and only then to the rest.
 */
bool circuit_saves_probe(const Circuit *circuit, Instant refused_at, Instant now)
{
    if (!refuses_everyone(circuit) || refused_at == NEVER || circuit->probe_at == NEVER)
        return false;
    Duration turn = probe_wait(circuit, circuit->probe_at) + SECOND;
    Instant offered_at =
        circuit->probe_at + (is_yet_to_probe(circuit, refused_at) ? turn : 2 * turn);
    return now < offered_at;
}

static void close_circuit(Circuit *circuit, Instant now)
{
    circuit->opened_at = NEVER;
    circuit->probe_at = NEVER;
    circuit->closed_at = now;
}

/* An attempt from before the circuit opened is no news, and must not cut Retry-After short. */
static bool is_probe_of(const Circuit *circuit, CircuitAttempt attempt)
{
    return circuit_is_open(circuit) && attempt.began > circuit->opened_at;
}

static void report_acceptance(Circuit *circuit, CircuitAttempt attempt, Instant now)
{
    bool ends_run = circuit->run.since != NEVER && attempt.began >= circuit->run.since;
    /* Refusals come back sooner, so those of one batch can look like a run until this arrives. */
    if (is_probe_of(circuit, attempt) || (ends_run && refuses_everyone(circuit)))
        close_circuit(circuit, now);
    if (ends_run) {
        circuit->run = (RefusalRun){0};
        circuit->cleared_at = now;
    }
    if (!refuses_everyone(circuit))
        circuit->failures = 0;
}

static void count_recipient(RefusalRun *run, int64_t refusal, uint16_t mark)
{
    char text[sizeof "ffff,"];
    g_snprintf(text, sizeof text, "%04x,", mark);
    if (run->refusal != refusal)
        *run = (RefusalRun){.since = run->since, .refusal = refusal};
    if (strstr(run->marks, text) != NULL)
        return;
    g_strlcat(run->marks, text, sizeof run->marks);
    run->count++;
}

static bool report_refusal_in_outage(Circuit *circuit, const SendResult *result,
                                     CircuitAttempt attempt, Instant now)
{
    bool is_news = result->refusal != 0 && attempt.refused_at == NEVER;
    if (attempt.refused_at != NEVER && !is_yet_to_probe(circuit, attempt.refused_at))
        circuit->run.round_began = attempt.began;
    /* A number that may simply be bad does not use up the turn of one that is untried. */
    if (is_probe_of(circuit, attempt))
        circuit->probe_at = is_news ? now + probe_wait(circuit, now) : now;
    return result->refusal != 0;
}

static bool report_refusal(Circuit *circuit, const SendResult *result, CircuitAttempt attempt,
                           Instant now)
{
    RefusalRun *run = &circuit->run;
    if (refuses_everyone(circuit))
        return report_refusal_in_outage(circuit, result, attempt, now);
    circuit->failures = 0;
    if (is_probe_of(circuit, attempt))
        close_circuit(circuit, now);
    if (result->refusal == 0)
        return false;
    run->since = run->since == NEVER ? attempt.began : MIN(run->since, attempt.began);
    /* Refused both before and after another was accepted: the fault is the number's. */
    if (attempt.refused_at != NEVER && attempt.refused_at <= circuit->cleared_at)
        return false;
    count_recipient(run, result->refusal, attempt.mark);
    if (run->count < FAILURES_TO_OPEN)
        return false;

    circuit->failures = run->count;
    g_snprintf(circuit->problem, sizeof circuit->problem, "%d recipients refused in a row: %.160s",
               FAILURES_TO_OPEN, result->detail);
    if (!circuit_is_open(circuit))
        circuit->opened_at = now;
    circuit->probe_at = MAX(circuit->probe_at, now + probe_wait(circuit, now));
    if (circuit->revive_from == NEVER)
        circuit->revive_from = run->since;
    return true;
}

static bool report_trouble(Circuit *circuit, const SendResult *result, CircuitAttempt attempt,
                           Instant now)
{
    bool was_open = circuit_is_open(circuit);
    bool is_probe = is_probe_of(circuit, attempt);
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

bool circuit_report(Circuit *circuit, const SendResult *result, CircuitAttempt attempt, Instant now)
{
    if (result->outcome == OUTCOME_FAILED)
        return report_refusal(circuit, result, attempt, now);
    if (result->outcome != OUTCOME_ACCEPTED)
        return report_trouble(circuit, result, attempt, now);
    report_acceptance(circuit, attempt, now);
    return false;
}
