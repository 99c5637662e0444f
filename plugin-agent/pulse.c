#include "plugin-agent/pulse.h"

#include "common/base/text.h"
#include "common/protocol/envelope.h"
#include "plugin-agent/state/excluded.h"
#include "plugin-agent/state/metadata.h"
#include "plugin-agent/state/site_terms.h"
#include "plugin-agent/state/tracked.h"

/* A tally reads every watched row, at both ends. */
#define SHORTEST_GAP SECOND

static bool is_due(const Pulse *pulse, const Agent *agent)
{
    return pulse->sent_at == NEVER || pulse->read_problem != agent->read_failed ||
           instant_monotonic() - pulse->sent_at >= agent->config->heartbeat_interval;
}

static bool may_have_settled(const Pulse *pulse)
{
    return (pulse->behind || pulse->lacks_tally) &&
           instant_monotonic() - pulse->taken_at >= SHORTEST_GAP;
}

bool pulse_may_be_due(const Pulse *pulse, const Agent *agent, int64_t in_hand)
{
    bool may_be_burst = !pulse->behind && (in_hand > 0 || agent->found_by_read >= PULSE_BURST);
    return is_due(pulse, agent) || may_be_burst ||
           (in_hand < PULSE_BURST && may_have_settled(pulse));
}

static void describe_read_problem(const Agent *agent, Heartbeat *heartbeat)
{
    g_autofree char *problem = agent->read_failed ? dependency_problem(agent->openmrs) : NULL;
    if (problem == NULL)
        return;
    g_autofree char *printable = text_printable(problem);
    g_autofree char *ascii = g_str_to_ascii(printable, "C");
    g_strlcpy(heartbeat->read_problem, ascii, sizeof heartbeat->read_problem);
}

static void describe(const Agent *agent, Heartbeat *heartbeat)
{
    State *state = agent->state;
    Metadata metadata = metadata_read(state);
    g_autoptr(GPtrArray) unmatched = excluded_list_unmatched(state);
    *heartbeat = (Heartbeat){
        .agent_id = metadata.agent_id,
        .run_id = agent->run_id,
        .place_id = state->place_id,
        .version = CLINICWIRE_VERSION,
        .config_id = id_from_text(agent->config->config_id),
        .write_back = agent->config->openmrs_url != NULL,
        .clock = instant_now(),
        .interval = agent->config->heartbeat_interval,
        .read_interval = agent->read_interval + agent->read_took + state->look_back.took,
        .held_back = metadata.held_back,
        .last_read = agent->last_read,
        .unmatched_exclusions = unmatched->len,
        .terms_id = site_terms_id(state),
        .return_dates = metadata.return_dates_use,
        .return_dates_found = metadata.return_dates_found,
        .times_in_doubt = metadata.times_in_doubt,
    };
    g_strlcpy(heartbeat->distribution, metadata.distribution, sizeof heartbeat->distribution);
    describe_read_problem(agent, heartbeat);
    if (agent->openmrs != NULL && metadata.visits_problem[0] == '\0') {
        heartbeat->watch_days = agent->config->watch_days;
        heartbeat->visits_read_at = state->look_back.visits_read_at;
        heartbeat->entry_delay = metadata.entry_delay;
    }
    if (agent->config->sealing.present)
        heartbeat->key_id = envelope_key_id(&agent->config->sealing.key);
    Instant cutoff = heartbeat->clock - heartbeat->clock % SECOND;
    if (heartbeat->last_read != NEVER && metadata.has_synced &&
        tracked_tally(state, cutoff, &heartbeat->tally))
        heartbeat->cutoff = cutoff;
}

PulseOrder pulse_take(Pulse *pulse, const Agent *agent, int64_t waiting, Heartbeat *heartbeat)
{
    /* Looked at before the read's problem, which the reader sets before it clears this. */
    bool more_to_come = agent->found_by_read >= PULSE_BURST;
    bool burst = more_to_come || waiting >= PULSE_BURST;
    bool due = is_due(pulse, agent) || (burst && !pulse->behind);
    if (!due && (burst || !may_have_settled(pulse)))
        return PULSE_NONE;

    pulse->taken_at = instant_monotonic();
    describe(agent, heartbeat);
    /* After a break, even one event may be a cancellation that the centre has long lacked. */
    if (burst || pulse->sent_at == NEVER) {
        heartbeat->backlog = MAX(waiting, more_to_come ? 1 : 0);
        /* The centre takes silence for absence up to that time, and a visit may be waiting. */
        if (waiting > 0)
            heartbeat->visits_read_at = NEVER;
        return PULSE_AHEAD;
    }
    return due || pulse->behind || heartbeat->cutoff != NEVER ? PULSE_BEHIND : PULSE_NONE;
}

void pulse_note_sent(Pulse *pulse, const Agent *agent, const Heartbeat *heartbeat)
{
    pulse->sent_at = instant_monotonic();
    pulse->behind = heartbeat->backlog > 0;
    pulse->read_problem = heartbeat->read_problem[0] != '\0';
    pulse->lacks_tally = heartbeat->cutoff == NEVER && agent->openmrs != NULL;
}
