/*
 * A hold is a stored doubt, about one tenant or the whole centre. It stops the sending and the
 * erasing that depend on what is doubted, until its cause has gone or a person releases it.
 */
#pragma once

#include "common/protocol/routing.h"
#include "processor/rules/hold/shard.h"
#include "processor/rules/message/message.h"
#include "processor/rules/tenant/calendar.h"

/* After so long, its patients go on the call list. */
#define HOLD_LASTING (45 * SECOND)
/* After so long, it is a finding. */
#define HOLD_REPORTED HOUR

/* Gravest first. */
typedef enum {
    HOLD_RESTORE,
    HOLD_CLOCK,
    HOLD_TWO_AGENTS,
    HOLD_MASS_CHANGE,
    HOLD_SITE_CATCHING_UP,
    HOLD_UNREAD_EVENTS,
    HOLD_CAUSE_COUNT,
} HoldCause;

/* As a tenant's id. */
#define HOLD_OF_CENTRE ""

typedef struct {
    Id id;
    char tenant_id[TENANT_ID_LIMIT + 1];
    HoldCause cause;
    Instant since;
    bool released;  /* it stops nothing, and stays so that the same cause does not raise it again */
    Period changes; /* a mass change holds the visits that were changed in this period */
    int64_t visits; /* and this is the most that there have been */
    ShardSet exempt_shards; /* the shards that unread events do not hold, since they keep up */
} Hold;

/* What a message that it holds is waiting for. It has the cause's name. */
Reason hold_reason(HoldCause cause);
const char *hold_cause_name(HoldCause cause);
/* -1 for a name that it does not know. */
int hold_cause_from_name(const char *name);
/* What lifts it, for the operator. */
const char *hold_way_out(HoldCause cause);
bool hold_is_of_centre(const Hold *hold);
/* Whether it is that tenant's, or the centre's and does not exempt its shard. */
bool hold_concerns(const Hold *hold, const char *tenant_id, int shard);
/* Among an array of Holds, whether released or not. NULL if there is none. */
const Hold *hold_find(const GArray *holds, const char *tenant_id, HoldCause cause);
