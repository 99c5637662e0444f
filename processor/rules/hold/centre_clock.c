#include "processor/rules/hold/centre_clock.h"

#define LEAST_JUMP (15 * MINUTE)
#define AGREEMENT (5 * MINUTE)
#define LONG_WEEKEND (4 * DAY)
/* So that the first site to speak does not decide alone. */
#define SHORTEST_DOUBT (3 * SECOND)
/* Longer than an agent's usual wait between tries to connect. */
#define WAIT_FOR_AGENTS (45 * SECOND)
#define WAIT_FOR_PLUGINS (10 * SECOND)
#define HARMLESS_LEAD (10 * SECOND)

Duration centre_clock_jump(const CentreClock *clock, Instant now)
{
    Duration jump = now - clock->trusted_at;
    return clock->trusted_at != NEVER && ABS(jump) > LEAST_JUMP ? jump : 0;
}

/* A site whose clock fits neither reading of ours is wrong itself, and has no say. */
Witness centre_clock_witness(Duration jump, Duration error, Duration usual_error)
{
    Duration change = error - usual_error;
    if (ABS(error) <= AGREEMENT || ABS(change) <= AGREEMENT)
        return WITNESS_AGREES;
    return ABS(change + jump) < ABS(jump) / 2 ? WITNESS_DISAGREES : WITNESS_SILENT;
}

ClockVerdict centre_clock_judge(Duration jump, Witnesses witnesses, Duration doubted_for)
{
    if (witnesses.agreeing > witnesses.disagreeing && doubted_for >= SHORTEST_DOUBT)
        return CLOCK_CONFIRMED;
    Duration wait =
        witnesses.soonest > 0 ? MAX(WAIT_FOR_AGENTS, witnesses.soonest * 3 / 2) : WAIT_FOR_PLUGINS;
    bool is_likely = ABS(jump) <= LONG_WEEKEND && witnesses.disagreeing == 0 && doubted_for >= wait;
    return jump == 0 || is_likely ? CLOCK_ASSUMED : CLOCK_DOUBTED;
}

bool centre_clock_ran_ahead(const CentreClock *clock, Instant now)
{
    return clock->latest_at > now + HARMLESS_LEAD;
}
