#include "processor/rules/hold/shard.h"

#define CAUGHT_UP (2 * SECOND)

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

ShardProgress shard_progress(const InboundProgress *progress, int shard)
{
    if (shard != ALL_SHARDS)
        return progress->shards[shard];
    ShardProgress worst = progress->shards[FIRST_SHARD];
    for (int each = FIRST_SHARD + 1; each <= progress->count; each++)
        worst = worse_of(worst, progress->shards[each]);
    return worst;
}

/* If `init` ran by a clock that was ahead, the first need only catch up with the present. */
bool shard_awaits_first(const InboundProgress *progress, int shard, Instant now)
{
    Instant until = progress->sorted_at <= now ? progress->sorted_at : now - CAUGHT_UP;
    return shard != FIRST_SHARD &&
           (until == NEVER || progress->shards[FIRST_SHARD].read_through < until);
}
