#include "processor/rules/site/site.h"

#include "common/base/dependency.h"
#include "common/base/text.h"

#define TOLERATED_CLOCK_ERROR (5 * MINUTE)
#define MISSED_HEARTBEATS 3
#define SLACK (3 * SECOND)
/* One mismatch may be an event that was on its way. */
#define LASTING_MISMATCH 2
#define FIRST_WAIT_IN_HEARTBEATS 4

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

bool site_may_have_two_agents(const Site *site, Instant now)
{
    return site->rival_at != NEVER && now - site->rival_at <= patience(site);
}

/*
 * A restart changes the run once, and two live agents make it change back. Until then the two look
 * alike, unless the new run has the folder that the old one must have let go of.
 */
static void note_run(Site *site, const Heartbeat *heartbeat, Instant now)
{
    if (text_equal(heartbeat->run_id.text, site->last.run_id.text))
        return;
    if (heartbeat->place_id.text[0] != '\0' &&
        text_equal(heartbeat->place_id.text, site->last.place_id.text))
        return;
    if (text_equal(heartbeat->run_id.text, site->earlier_run_id.text)) {
        site->two_agents_at = now;
        site->may_hold_copied_data = true;
    }
    site->earlier_run_id = site->last.run_id;
    /* It is given time to answer at its own pace, which may be slower than the newcomer's. */
    Duration slower_by = MAX(site->last.interval - heartbeat->interval, 0);
    site->rival_at =
        site->heard_at != NEVER ? site->heard_at + MISSED_HEARTBEATS * slower_by : NEVER;
}

/* While neither agent is heard, the silence of one does not show that it is gone. */
static void note_run_after_gap(Site *site, const Heartbeat *heartbeat, Instant now)
{
    Duration gap = MAX(now - site->heard_at - site->last.interval, 0);
    bool had_rival = site_may_have_two_agents(site, site->heard_at);
    if (site_has_two_agents(site))
        site->two_agents_at += gap;
    note_run(site, heartbeat, now);
    if (had_rival)
        site->rival_at += gap;
}

/* A command that has had no effect is repeated ever more slowly, down to once a day. */
static bool may_send_again(const Site *site, int64_t sends, Instant sent_at, Instant now)
{
    Duration first = FIRST_WAIT_IN_HEARTBEATS * site->last.interval;
    Duration wait = backoff_wait(first, DAY, (int)MIN(sends, 32), 1);
    return !site_has_two_agents(site) && (sends == 0 || now >= sent_at + wait);
}

bool site_reads_openmrs(const Site *site)
{
    const Heartbeat *last = &site->last;
    Duration longest = MISSED_HEARTBEATS * last->read_interval + SLACK;
    return last->read_interval == 0 || (last->read_problem[0] == '\0' && last->last_read != NEVER &&
                                        last->clock - last->last_read <= longest);
}

/* The site's clock may be ahead, and the heartbeat may have waited, so both readings must hold. */
static void note_visits_read(Site *site, const Heartbeat *heartbeat, Instant now)
{
    if (heartbeat->visits_read_at == NEVER || heartbeat->held_back > 0 ||
        site->may_hold_copied_data)
        return;
    Instant by_our_clock = now - (heartbeat->clock - heartbeat->visits_read_at);
    site->visits_read_at = MAX(site->visits_read_at, MIN(heartbeat->visits_read_at, by_our_clock));
}

void site_hear(Site *site, const Heartbeat *heartbeat, const Tally *ours, Instant now)
{
    bool is_first = site->heard_at == NEVER;
    bool has_new_state =
        !is_first && !text_equal(heartbeat->agent_id.text, site->last.agent_id.text);
    note_run_after_gap(site, heartbeat, now);
    /* Terms that it could not open or keep may do better with another key or state folder. */
    if (has_new_state || !text_equal(heartbeat->key_id.text, site->last.key_id.text))
        site->terms_sends = 0;
    if (heartbeat->terms_id.text[0] == '\0')
        site->ran_older_release = true;
    site->last = *heartbeat;
    site->heard_at = now;
    if (is_first || site_reads_openmrs(site))
        site->in_touch_at = now;

    bool agree = ours != NULL && ours->count == heartbeat->tally.count &&
                 ours->digest == heartbeat->tally.digest;
    if (ours != NULL) {
        site->mismatches = agree ? 0 : site->mismatches + 1;
        site->resyncs = agree ? 0 : site->resyncs;
    }
    if ((agree || heartbeat->read_interval == 0) && !site_may_have_two_agents(site, now)) {
        site->may_hold_copied_data = false;
        site->two_agents_at = NEVER;
    }
    if (agree)
        note_visits_read(site, heartbeat, now);
    bool lasting = ours != NULL && site->mismatches >= LASTING_MISMATCH;
    /* An agent that has lost its state cannot know what was deleted meanwhile. */
    if ((lasting || (has_new_state && heartbeat->read_interval != 0)) &&
        may_send_again(site, site->resyncs, site->resync_at, now))
        site->resync_wanted = true;
}

void site_compare_terms(Site *site, Id right_id, Instant now)
{
    const char *its_id = site->last.terms_id.text;
    bool lacks_them = its_id[0] != '\0' && !text_equal(its_id, right_id.text);
    if (!lacks_them || !text_equal(right_id.text, site->offered_terms_id.text))
        site->terms_sends = 0;
    site->offered_terms_id = right_id;
    site->terms_wanted =
        lacks_them && may_send_again(site, site->terms_sends, site->terms_sent_at, now);
}

void site_hear_event(Site *site, bool from_agent, Instant now)
{
    site->last_event_at = now;
    site->may_hold_copied_data = site->may_hold_copied_data || site_may_have_two_agents(site, now);
    /* On a slow link, heartbeats wait behind the events. */
    if (from_agent)
        site->in_touch_at = now;
}

void site_hear_clock(Site *site, Duration error)
{
    site->clock_error = error;
    site->usual_clock_error = error;
}

/* A time that has waited in a queue can agree with our clock, but cannot speak against it. */
void site_witness_clock(Site *site, Duration error, bool is_current, Duration jump)
{
    Witness witness = centre_clock_witness(jump, error, site->usual_clock_error);
    if (is_current || witness == WITNESS_AGREES)
        site->witness = witness;
    if (is_current)
        site->clock_error = error;
}

SiteState site_state(const Site *site, Instant caught_up_at)
{
    const Heartbeat *last = &site->last;
    if (site->heard_at == NEVER)
        return site->last_event_at != NEVER ? SITE_NO_AGENT : SITE_NEVER_CONNECTED;
    if (caught_up_at - site->in_touch_at > patience(site))
        return SITE_SILENT;
    if (site->mismatches >= LASTING_MISMATCH)
        return SITE_MISMATCHED;
    if (last->backlog > 0 || last->held_back > 0 || site->mismatches > 0 ||
        !site_reads_openmrs(site) || (last->read_interval != 0 && last->cutoff == NEVER))
        return SITE_BEHIND;
    return SITE_IN_SYNC;
}

const char *site_state_name(SiteState state)
{
    static const char *const NAMES[] = {"silent",          "mismatched", "behind",
                                        "never_connected", "no_agent",   "in_sync"};
    return NAMES[state];
}

int site_rank(SiteState state, bool has_trouble)
{
    if (state < SITE_NEVER_CONNECTED)
        return (int)state;
    return has_trouble && state != SITE_NEVER_CONNECTED ? SITE_NEVER_CONNECTED : (int)state + 1;
}

bool site_has_wrong_clock(const Site *site)
{
    return ABS(site->clock_error) > TOLERATED_CLOCK_ERROR;
}

bool site_is_speaking(const Site *site, Instant caught_up_at)
{
    return caught_up_at - MAX(site->heard_at, site->in_touch_at) <= patience(site);
}

bool site_is_out_of_touch(const Site *site, Instant caught_up_at)
{
    return site_state(site, caught_up_at) == SITE_SILENT || !site_reads_openmrs(site);
}

bool site_needs_hold(const Site *site, HoldCause cause, Instant caught_up_at)
{
    bool is_speaking = site_is_speaking(site, caught_up_at);
    if (cause == HOLD_TWO_AGENTS)
        return site->may_hold_copied_data && (is_speaking || site->two_agents_at != NEVER);
    return cause == HOLD_SITE_CATCHING_UP && site->last.backlog > 0 && is_speaking;
}
