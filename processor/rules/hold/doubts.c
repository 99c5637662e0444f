#include "processor/rules/hold/doubts.h"

#define FRESH (2 * SECOND)
#define UNREACHABLE_RENEWAL (3 * SECOND)
#define UNREAD_FOR_LONG (5 * SECOND)
/* Lifting the hold wakes them too. */
#define MASS_CHANGE_RECHECK MINUTE
#define RESTORE_RECHECK (5 * SECOND)

void doubts_clear(Doubts *doubts)
{
    g_clear_pointer(&doubts->holds, g_array_unref);
}

static bool clock_has_jumped(const Doubts *doubts)
{
    return centre_clock_jump(&doubts->clock, doubts->now) != 0;
}

Instant doubts_planning_time(const Doubts *doubts)
{
    return clock_has_jumped(doubts) ? doubts->clock.trusted_at : doubts->now;
}

static const Hold *in_force(const Doubts *doubts, const char *tenant_id, HoldCause cause)
{
    const Hold *hold = hold_find(doubts->holds, tenant_id, cause);
    return hold != NULL && !hold->released ? hold : NULL;
}

Reason doubts_waived(const Doubts *doubts, int shard)
{
    const Hold *hold = hold_find(doubts->holds, HOLD_OF_CENTRE, HOLD_UNREAD_EVENTS);
    if (hold != NULL && hold->released && !shard_set_has(hold->exempt_shards, shard))
        return REASON_UNREAD_EVENTS;
    /* It is renewed while it is so, and must not outlast the scheduler that found it. */
    Instant unreachable_at = shard_progress(&doubts->inbound, shard).unreachable_at;
    return ABS(doubts->now - unreachable_at) <= UNREACHABLE_RENEWAL ? REASON_BROKER_UNREACHABLE
                                                                    : REASON_NONE;
}

static Instant read_through(const Doubts *doubts, int shard)
{
    /* One from the future was written by a clock that ran ahead. */
    Instant stored = shard_progress(&doubts->inbound, shard).read_through;
    return stored <= doubts->now + FRESH ? MIN(stored, doubts->now) : NEVER;
}

/* A reader that lags clears what it has passed. One that has stopped clears nothing more. */
Instant doubts_horizon(const Doubts *doubts, int shard)
{
    if (doubts_waived(doubts, shard) != REASON_NONE)
        return doubts->now;
    Instant advanced_at = shard_progress(&doubts->inbound, shard).advanced_at;
    return doubts->now - advanced_at <= FRESH ? read_through(doubts, shard) : NEVER;
}

bool doubts_are_fresh(const Doubts *doubts, int shard)
{
    return doubts->now - doubts_horizon(doubts, shard) <= FRESH;
}

bool doubts_events_are_unread(const Doubts *doubts, int shard)
{
    return doubts->now - read_through(doubts, shard) > UNREAD_FOR_LONG;
}

ShardSet doubts_shards_where(const Doubts *doubts, bool (*is_so)(const Doubts *, int))
{
    ShardSet set = 0;
    for (int shard = FIRST_SHARD; shard <= doubts->inbound.count; shard++)
        if (is_so(doubts, shard))
            set |= shard_set_of(shard);
    return set;
}

bool doubts_outgrow_release(const Doubts *doubts, ShardSet unread)
{
    const Hold *hold = hold_find(doubts->holds, HOLD_OF_CENTRE, HOLD_UNREAD_EVENTS);
    return hold != NULL && hold->released && (hold->exempt_shards & unread) != 0;
}

Reason doubts_stop_tenant(const Doubts *doubts, const char *tenant_id)
{
    if (!doubts->database_is_current || in_force(doubts, HOLD_OF_CENTRE, HOLD_RESTORE) != NULL)
        return REASON_RESTORE;
    if (clock_has_jumped(doubts))
        return REASON_CLOCK;
    if (in_force(doubts, tenant_id, HOLD_TWO_AGENTS) != NULL)
        return REASON_TWO_AGENTS;
    return in_force(doubts, tenant_id, HOLD_SITE_CATCHING_UP) != NULL ? REASON_SITE_CATCHING_UP
                                                                      : REASON_NONE;
}

/* The scheduler cleared it when it queued it, but a job can lie in the queue through an outage. */
static bool is_cleared(const Doubts *doubts, int shard, const Message *message)
{
    if (message->state == STATE_SCHEDULED)
        return message->wake_at <= doubts_horizon(doubts, shard);
    return doubts_are_fresh(doubts, shard) || ABS(doubts->now - message->wake_at) <= FRESH;
}

/* No hold stops an announcement, but one that came back with a backup may have gone since. */
static bool may_repeat_announcement(const Doubts *doubts, const Message *message)
{
    if (message->kind != KIND_ANNOUNCEMENT)
        return false;
    const Hold *hold = in_force(doubts, HOLD_OF_CENTRE, HOLD_RESTORE);
    return hold != NULL ? message->ready_at < hold->since : !doubts->database_is_current;
}

/* A doubled job may find its message parked or waiting, and must leave it so. */
static void take_off_queue(Message *message, Instant now)
{
    if (message->state == STATE_QUEUED)
        message_hold(message, message->waiting_for, now);
}

bool doubts_put_back(const Doubts *doubts, const Appointment *appointment, const Site *site,
                     Message *message)
{
    if (may_repeat_announcement(doubts, message)) {
        message_hold(message, REASON_RESTORE, doubts->now + RESTORE_RECHECK);
        return true;
    }
    if (message->by_hand)
        return false;
    const char *tenant_id = appointment->tenant->id;
    int shard = appointment->tenant->shard;
    Instant now = doubts_planning_time(doubts);
    Instant settles_at = mass_change_settles_at(appointment, &site->changes);
    if (doubts_stop_tenant(doubts, tenant_id) != REASON_NONE || !is_cleared(doubts, shard, message))
        take_off_queue(message, now);
    else if (now < message->expires_at &&
             mass_change_covers(in_force(doubts, tenant_id, HOLD_MASS_CHANGE),
                                appointment->changed_at))
        message_hold(message, REASON_MASS_CHANGE, now + MASS_CHANGE_RECHECK);
    else if (now < message->expires_at && settles_at > doubts_horizon(doubts, shard))
        message_hold(message, REASON_NONE, settles_at);
    else
        return false;
    return true;
}

/* Two agents read one queue of commands, and the copy would cancel in its own OpenMRS. */
bool doubts_stop_cancellations(const Doubts *doubts, const char *tenant_id, const Site *site)
{
    const Hold *hold = hold_find(doubts->holds, tenant_id, HOLD_TWO_AGENTS);
    if (clock_has_jumped(doubts))
        return true;
    return hold != NULL ? !hold->released : site_may_have_two_agents(site, doubts->now);
}

bool doubts_stop_erasing(const Doubts *doubts)
{
    return clock_has_jumped(doubts) || doubts->clock.is_assumed;
}

bool doubts_hold_stops_sending(const Doubts *doubts, const Hold *hold)
{
    return !hold->released && (hold->cause != HOLD_CLOCK || clock_has_jumped(doubts));
}

static bool has_message_due(const Appointment *appointment, Instant now)
{
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        if (message_is_waiting(message) && !message->by_hand && message->wake_at <= now)
            return true;
    }
    return false;
}

const Hold *doubts_about(const Doubts *doubts, const Appointment *appointment)
{
    const Tenant *tenant = appointment->tenant;
    for (HoldCause cause = 0; cause < HOLD_CAUSE_COUNT; cause++) {
        const Hold *own = in_force(doubts, tenant->id, cause);
        const Hold *hold = own != NULL ? own : in_force(doubts, HOLD_OF_CENTRE, cause);
        if (hold == NULL || !doubts_hold_stops_sending(doubts, hold) ||
            !hold_concerns(hold, tenant->id, tenant->shard))
            continue;
        if (cause == HOLD_MASS_CHANGE ? mass_change_covers(hold, appointment->changed_at)
                                      : has_message_due(appointment, doubts->now))
            return hold;
    }
    return NULL;
}
