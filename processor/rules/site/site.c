#include "processor/rules/site/site.h"

#include "common/base/dependency.h"
#include "common/base/text.h"

#define TOLERATED_CLOCK_ERROR (5 * MINUTE)
#define MISSED_HEARTBEATS 3
#define SLACK (3 * SECOND)
/* One mismatch may be an event that was on its way. */
#define LASTING_MISMATCH 2
#define FIRST_RESYNC_WAIT_IN_HEARTBEATS 4

bool heartbeat_is_settled(const Heartbeat *heartbeat)
{
    return heartbeat->backlog == 0 && heartbeat->cutoff != NEVER;
}

static Duration patience(const Site *site)
{
    return MISSED_HEARTBEATS * site->last.interval + SLACK;
}

bool site_has_two_agents(const Site *site)
{
    return site->two_agents_at != NEVER && site->heard_at - site->two_agents_at < patience(site);
}

/* A restart changes the run once. Two live agents make it change back. */
static void note_run(Site *site, const Heartbeat *heartbeat, Instant now)
{
    if (text_equal(heartbeat->run_id.text, site->last.run_id.text))
        return;
    if (text_equal(heartbeat->run_id.text, site->earlier_run_id.text))
        site->two_agents_at = now;
    site->earlier_run_id = site->last.run_id;
}

static bool may_resync(const Site *site, Instant now)
{
    Duration first = FIRST_RESYNC_WAIT_IN_HEARTBEATS * site->last.interval;
    Duration wait = backoff_wait(first, DAY, (int)MIN(site->resyncs, 32), 1);
    return !site_has_two_agents(site) && (site->resyncs == 0 || now >= site->resync_at + wait);
}

void site_hear(Site *site, const Heartbeat *heartbeat, Tally ours, bool caught_up, Instant now)
{
    bool has_new_state =
        site->heard_at != NEVER && !text_equal(heartbeat->agent_id.text, site->last.agent_id.text);
    note_run(site, heartbeat, now);
    site->last = *heartbeat;
    site->heard_at = now;
    if (caught_up)
        site->clock_error = heartbeat->clock - now;
    if (heartbeat_is_settled(heartbeat)) {
        bool agree = ours.count == heartbeat->tally.count && ours.digest == heartbeat->tally.digest;
        site->mismatches = agree ? 0 : site->mismatches + 1;
        site->resyncs = agree ? 0 : site->resyncs;
    }
    bool lasting = heartbeat_is_settled(heartbeat) && site->mismatches >= LASTING_MISMATCH;
    /* An agent that has lost its state cannot know what was deleted meanwhile. */
    if ((lasting || (has_new_state && heartbeat->read_interval != 0)) && may_resync(site, now))
        site->resync_wanted = true;
}

static bool reads_lately(const Heartbeat *heartbeat)
{
    Duration longest = MISSED_HEARTBEATS * heartbeat->read_interval + SLACK;
    return heartbeat->cutoff != NEVER && heartbeat->clock - heartbeat->last_read <= longest;
}

SiteState site_state(const Site *site, Instant caught_up_at)
{
    const Heartbeat *last = &site->last;
    if (site->heard_at == NEVER)
        return site->last_event_at != NEVER ? SITE_NO_AGENT : SITE_NEVER_CONNECTED;
    if (caught_up_at - site->heard_at > patience(site))
        return SITE_SILENT;
    if (site->mismatches >= LASTING_MISMATCH)
        return SITE_MISMATCHED;
    if (last->backlog > 0 || last->held_back > 0 || site->mismatches > 0 ||
        (last->read_interval != 0 && !reads_lately(last)))
        return SITE_BEHIND;
    return SITE_IN_SYNC;
}

const char *site_state_name(SiteState state)
{
    static const char *const NAMES[] = {"silent",          "mismatched", "behind",
                                        "never_connected", "no_agent",   "in_sync"};
    return NAMES[state];
}

bool site_has_wrong_clock(const Site *site)
{
    return ABS(site->clock_error) > TOLERATED_CLOCK_ERROR;
}
