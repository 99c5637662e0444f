/*
 * Tenants are dealt among shards, each with a queue of its own on the external broker, so that one
 * tenant's backlog delays only its shard. The first shard's queue also takes whatever belongs to no
 * other.
 */
#pragma once

#include "common/base/instant.h"

#define FIRST_SHARD 1
#define SHARD_LIMIT 16
/* In place of a number: whichever is furthest behind. */
#define ALL_SHARDS 0

/* A bit for each shard's number. */
typedef uint32_t ShardSet;

typedef struct {
    Instant caught_up_at;   /* `inbound` has stored all that the broker had by then */
    Instant read_through;   /* the same, or later if the queue has since been seen empty */
    Instant advanced_at;    /* when that last moved */
    Instant unreachable_at; /* when the broker was last found unreachable for too long */
} ShardProgress;

typedef struct {
    int count;
    ShardProgress shards[SHARD_LIMIT + 1]; /* by number */
    Instant sorted_at; /* since when each tenant's events surely go to its own shard; or NEVER */
} InboundProgress;

ShardSet shard_set_of(int shard);
bool shard_set_has(ShardSet set, int shard);

ShardProgress shard_progress(const InboundProgress *progress, int shard);
/*
 * Whether the first queue may still hold its tenants' events from before `init` bound them. Its own
 * queue is then neither read nor taken for empty, so its progress stands still.
 */
bool shard_awaits_first(const InboundProgress *progress, int shard, Instant now);
