/* When a provider is left alone, and how it is let back in: docs/providers.md. */
#include "processor/rules/sending/circuit.h"
#include "tests/unit/table.h"

#include <string.h>

#define ATTEMPT_TIMEOUT (30 * SECOND)

static void trouble_opens_the_circuit(void **state)
{
    static const struct Case {
        const char *name;
        const char *calls; /* a letter for each: ok, retry, failed, account or unknown */
        const char *state;
    } CASES[] = {
        {"four retries", "rrrr", "up"},
        {"five retries", "rrrrr", "down"},
        {"five unknowns", "uuuuu", "down"},
        {"five of either", "rurur", "down"},
        {"a success breaks the row", "rrrrorrrr", "up"},
        {"bad numbers are not the provider's fault", "ffffff", "up"},
        {"one account problem", "a", "down"},
        {"a probe succeeds", "ao", "up"},
        {"a probe fails", "ar", "down"},
        {"the count starts again after an outage", "rrrrrorrrr", "up"},
    };
    static const char LETTERS[] = "orfau";
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Circuit circuit = {0};
        for (int i = 0; c->calls[i] != '\0'; i++) {
            const SendResult result = {.outcome =
                                           (Outcome)(strchr(LETTERS, c->calls[i]) - LETTERS)};
            circuit_report(&circuit, &result, (CircuitAttempt){.began = NOW + i * MINUTE},
                           NOW + i * MINUTE);
        }
        expect_text(c->name, circuit_state_name(&circuit), c->state);
    }
}

static void probes_go_one_at_a_time_and_ever_more_slowly(void **state)
{
    static const struct Case {
        const char *name;
        Duration down_for;
        Outcome outcome;
        Duration retry_after;
        Duration wait;
    } CASES[] = {
        {"a new outage", SECOND, OUTCOME_RETRY, 0, 2 * SECOND},
        {"a long outage", DAY, OUTCOME_RETRY, 0, MINUTE},
        {"a long lack of credit", DAY, OUTCOME_ACCOUNT, 0, MINUTE},
        {"probes that cost a message", DAY, OUTCOME_UNKNOWN, 0, 10 * MINUTE},
        {"Retry-After in an outage", DAY, OUTCOME_RETRY, 5 * MINUTE, 5 * MINUTE},
        {"Retry-After alone", 0, OUTCOME_RETRY, 7 * SECOND, 7 * SECOND},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Circuit circuit = {.opened_at = c->down_for > 0 ? NOW - c->down_for : NEVER};
        const SendResult result = {.outcome = c->outcome, .retry_after = c->retry_after};
        expect_equal(c->name,
                     circuit_report(&circuit, &result, (CircuitAttempt){.began = NOW}, NOW), true);
        Instant due = NOW + c->wait;
        Instant again = NEVER;
        expect_equal(c->name, circuit_ask(&circuit, 0, ATTEMPT_TIMEOUT, due - 1, &again),
                     CIRCUIT_SHUT);
        expect_equal(c->name, circuit_room(&circuit, due), ROOM_FOR_PROBE);
        expect_equal(c->name, circuit_ask(&circuit, 0, ATTEMPT_TIMEOUT, due, &again), CIRCUIT_GO);
        expect_equal(c->name,
                     circuit_ask(&circuit, 0, ATTEMPT_TIMEOUT, due + ATTEMPT_TIMEOUT, &again),
                     CIRCUIT_SHUT);
    }
}

static void a_call_from_before_the_outage_does_not_cut_it_short(void **state)
{
    static const struct Case {
        const char *name;
        Outcome outcome;
    } CASES[] = {
        {"a slow success", OUTCOME_ACCEPTED},
        {"a slow refusal", OUTCOME_FAILED},
        {"a slow retry", OUTCOME_RETRY},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Circuit circuit = {.opened_at = NOW, .probe_at = NOW + MINUTE};
        circuit_report(&circuit, &(SendResult){.outcome = c->outcome},
                       (CircuitAttempt){.began = NOW - SECOND}, NOW + SECOND);
        expect_text(c->name, circuit_state_name(&circuit), "down");
        expect_equal(c->name, circuit.probe_at, NOW + MINUTE);
    }
}

static void calls_are_paced(void **state)
{
    static const struct Case {
        const char *name;
        int64_t rate;
        Duration up_for;
        int64_t calls; /* in a second, of 1,000 that ask */
        bool paused;
    } CASES[] = {
        {"no rate", 0, DAY, 1000, false},
        {"a rate", 50, DAY, 50, false},
        {"just back", 0, 0, 10, false},
        {"back for 2 s", 0, 2 * SECOND, 20, false},
        {"back for 6 s", 0, 6 * SECOND, 80, false},
        {"recovery stays within the rate", 25, 6 * SECOND, 25, false},
        {"paused by hand", 0, DAY, 0, true},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Circuit circuit = {.closed_at = NOW - c->up_for, .paused = c->paused};
        int64_t calls = 0;
        Instant again = NEVER;
        for (Instant now = NOW; now < NOW + 2 * SECOND; now += MILLISECOND) {
            CircuitAnswer answer = circuit_ask(&circuit, c->rate > 0 ? SECOND / c->rate : 0,
                                               ATTEMPT_TIMEOUT, now, &again);
            /* The first second may run a little ahead, so the second is the one that counts. */
            calls += answer == CIRCUIT_GO && now >= NOW + SECOND;
            expect_equal(c->name, answer == CIRCUIT_SHUT, c->paused);
        }
        expect_equal(c->name, calls, c->calls);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trouble_opens_the_circuit),
        cmocka_unit_test(probes_go_one_at_a_time_and_ever_more_slowly),
        cmocka_unit_test(a_call_from_before_the_outage_does_not_cut_it_short),
        cmocka_unit_test(calls_are_paced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
