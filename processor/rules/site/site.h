/* What the centre makes of a site's heartbeats. */
#pragma once

#include "common/protocol/heartbeat.h"

/* Worst first. */
typedef enum {
    SITE_SILENT,
    SITE_MISMATCHED,
    SITE_BEHIND,
    SITE_NEVER_CONNECTED,
    SITE_NO_AGENT, /* a plugin publishes for it, with no heartbeats */
    SITE_IN_SYNC,
} SiteState;

typedef struct {
    Heartbeat last;
    Instant heard_at;
    Instant last_event_at;
    Id earlier_run_id;
    Instant two_agents_at;
    Duration clock_error;
    int64_t mismatches; /* heartbeats in a row */
    bool resync_wanted;
    int64_t resyncs; /* since it was last in sync */
    Instant resync_at;
} Site;

/* Whether the heartbeat's tally can be compared with the centre's. */
bool heartbeat_is_settled(const Heartbeat *heartbeat);
/* `ours` is the centre's tally from the heartbeat's cut-off, if it is settled. */
void site_hear(Site *site, const Heartbeat *heartbeat, Tally ours, bool caught_up, Instant now);

/* `caught_up_at` is when inbound last had nothing waiting: silence is measured up to there. */
SiteState site_state(const Site *site, Instant caught_up_at);
const char *site_state_name(SiteState state);
bool site_has_wrong_clock(const Site *site);
bool site_has_two_agents(const Site *site);
