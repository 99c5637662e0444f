#include "processor/rules/hold/shard.h"

ShardSet shard_set_of(int shard)
{
    return (ShardSet)1 << shard;
}

bool shard_set_has(ShardSet set, int shard)
{
    return (set & shard_set_of(shard)) != 0;
}

static ShardProgress worse_of(ShardProgress a, ShardProgress b)
{
    return (ShardProgress){
        .caught_up_at = MIN(a.caught_up_at, b.caught_up_at),
        .read_through = MIN(a.read_through, b.read_through),
        .advanced_at = MIN(a.advanced_at, b.advanced_at),
        .unreachable_at = MAX(a.unreachable_at, b.unreachable_at),
    };
}

static bool first_may_hold_others(const InboundProgress *progress)
{
    return progress->sorted_at == NEVER ||
           progress->shards[FIRST_SHARD].read_through < progress->sorted_at;
}

ShardProgress shard_progress(const InboundProgress *progress, int shard)
{
    ShardProgress worst = progress->shards[FIRST_SHARD];
    if (shard != ALL_SHARDS) {
        ShardProgress own = progress->shards[shard];
        return first_may_hold_others(progress) ? worse_of(own, worst) : own;
    }
    for (int each = FIRST_SHARD + 1; each <= progress->count; each++)
        worst = worse_of(worst, progress->shards[each]);
    return worst;
}

/* It never waits for a time that the first may not reach. */
bool shard_awaits_first(const InboundProgress *progress, int shard, Instant now)
{
    return shard != FIRST_SHARD && progress->sorted_at != NEVER && progress->sorted_at <= now &&
           first_may_hold_others(progress);
}
