/* All that the centre has reason to doubt at one moment, and what that stops. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/site/site.h"

typedef struct {
    Instant now;
    InboundProgress inbound;
    CentreClock clock;
    bool database_is_current; /* the broker's record shows that it is no older copy */
    GArray *holds;            /* owned */
} Doubts;

void doubts_clear(Doubts *doubts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Doubts, doubts_clear)

/* The time to plan by. While the clock is doubted it stands still, so that nothing expires. */
Instant doubts_planning_time(const Doubts *doubts);

/* Each of these is about one shard's tenants, or ALL_SHARDS. */

/* Why messages go although the broker may have unread events, or REASON_NONE. */
Reason doubts_waived(const Doubts *doubts, int shard);
/* What fell due by then may go: every event that the broker had at that time is stored. */
Instant doubts_horizon(const Doubts *doubts, int shard);
/* Whether the horizon is all but now. */
bool doubts_are_fresh(const Doubts *doubts, int shard);
/* Whether the events that are unread have been so for long enough to be a hold. */
bool doubts_events_are_unread(const Doubts *doubts, int shard);

/* The shards of which one of those is true. */
ShardSet doubts_shards_where(const Doubts *doubts, bool (*is_so)(const Doubts *, int));
/* Whether a shard is behind that was not when the hold on unread events was released. */
bool doubts_outgrow_release(const Doubts *doubts, ShardSet unread);

/* What stops all of a tenant's messages, or of every tenant's for HOLD_OF_CENTRE. */
Reason doubts_stop_tenant(const Doubts *doubts, const char *tenant_id);
/* For a worker that holds its job. If the message must wait, this puts it back and is true. */
bool doubts_put_back(const Doubts *doubts, const Appointment *appointment, const Site *site,
                     Message *message);
bool doubts_stop_cancellations(const Doubts *doubts, const char *tenant_id, const Site *site);
bool doubts_stop_erasing(const Doubts *doubts);

bool doubts_hold_stops_sending(const Doubts *doubts, const Hold *hold);
/* The gravest hold under which this visit's patient may not know the truth, or NULL. */
const Hold *doubts_about(const Doubts *doubts, const Appointment *appointment);
