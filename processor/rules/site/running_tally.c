#include "processor/rules/site/running_tally.h"

#define TRUSTED_FOR HOUR

static void count(RunningTally *running, int64_t term, int sign)
{
    running->tally.count += sign;
    running->tally.digest ^= term;
}

static bool includes(const RunningTally *running, TallyEntry entry)
{
    return entry.term != 0 && (entry.start == NEVER || entry.start >= running->cutoff);
}

void running_tally_replace(RunningTally *running, TallyEntry before, TallyEntry after)
{
    if (includes(running, before))
        count(running, before.term, -1);
    if (includes(running, after))
        count(running, after.term, 1);
}

void running_tally_pass(RunningTally *running, Instant cutoff, int64_t term)
{
    count(running, term, cutoff < running->cutoff ? 1 : -1);
}

bool running_tally_is_stale(const RunningTally *running, Instant now)
{
    return ABS(now - running->counted_at) > TRUSTED_FOR;
}
