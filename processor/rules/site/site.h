/* What the centre makes of a site's heartbeats. */
#pragma once

#include "common/protocol/heartbeat.h"
#include "processor/rules/hold/centre_clock.h"
#include "processor/rules/hold/hold.h"
#include "processor/rules/hold/mass_change.h"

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
    Instant in_touch_at; /* its last word that counts: an agent's event, or that it reads OpenMRS */
    Instant last_event_at;
    Instant visits_read_at; /* the centre has every visit and booking that the site had then */
    ChangeRun changes;

    Id earlier_run_id;
    Instant rival_at;          /* when a run was last heard that may be alive beside this one */
    Instant two_agents_at;     /* when that was last proved */
    bool may_hold_copied_data; /* the centre may hold what a copy of the site has said */

    Duration clock_error;
    Duration usual_clock_error; /* from when the centre's own clock was beyond doubt */
    Witness witness;

    int64_t mismatches; /* heartbeats in a row */
    bool resync_wanted;
    int64_t resyncs; /* since it was last in sync */
    Instant resync_at;

    bool ran_older_release; /* one that read no return dates; this is never unset */
    bool terms_wanted;
    Id offered_terms_id; /* of the terms that it should have had at its last heartbeat */
    int64_t terms_sends; /* of those, since it last had them */
    Instant terms_sent_at;
} Site;

/* Whether the heartbeat's tally can be compared with the centre's. */
bool heartbeat_is_settled(const Heartbeat *heartbeat);
/* `ours` is the centre's tally from the heartbeat's cut-off, or NULL if they cannot be compared. */
void site_hear(Site *site, const Heartbeat *heartbeat, const Tally *ours, Instant now);
/* After site_hear(), with the id of the terms that the site should have. */
void site_compare_terms(Site *site, Id right_id, Instant now);
void site_hear_event(Site *site, bool from_agent, Instant now);
/* `error` is its clock less the centre's. The second is for while the centre doubts its own. */
void site_hear_clock(Site *site, Duration error);
void site_witness_clock(Site *site, Duration error, bool is_current, Duration jump);

/* `caught_up_at` is when inbound last had nothing waiting: silence is measured up to there. */
SiteState site_state(const Site *site, Instant caught_up_at);
const char *site_state_name(SiteState state);
/* Its place in a list, lowest first: any live trouble is above a site that never connected. */
int site_rank(SiteState state, bool has_trouble);
bool site_has_wrong_clock(const Site *site);
bool site_has_two_agents(const Site *site);

/* Whether a change in OpenMRS could go unheard: the site is silent, or its last read failed. */
bool site_is_out_of_touch(const Site *site, Instant caught_up_at);
/* One that speaks and does not read counts as silent too. */
bool site_is_speaking(const Site *site, Instant caught_up_at);
bool site_reads_openmrs(const Site *site);
/* A new run has spoken, and the one before has not yet had time to answer. */
bool site_may_have_two_agents(const Site *site, Instant now);
/* For the causes that a site's own words raise and lift. */
bool site_needs_hold(const Site *site, HoldCause cause, Instant caught_up_at);
