#include "plugin-agent/reading.h"

#include "plugin-agent/openmrs/local_time.h"
#include "plugin-agent/state/excluded.h"
#include "plugin-agent/state/metadata.h"
#include "plugin-agent/state/site_terms.h"
#include "plugin-agent/state/tracked.h"

typedef struct {
    Metadata metadata;
    bool has_terms;
    Terms terms;
} Stored;

static void stored_clear(Stored *stored)
{
    terms_clear(&stored->terms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stored, stored_clear)

/* A state that fails here fails the commit of the read's next batch too. */
static Remembered recall(void *state, const char *uuid)
{
    state_begin(state);
    Remembered remembered = tracked_find(state, uuid).remembered;
    return state_commit(state, NULL) ? remembered : (Remembered){0};
}

static bool has_older_state(const AgentConfig *config)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(State) state = state_open(config, STATE_READ_ONLY, &failure);
    return error_is(failure, ERROR_CONFLICT);
}

static bool read_state(Snapshot *snapshot, State *state, Stored *stored, GError **error)
{
    if (state == NULL) {
        stored->metadata.predates_return_dates = has_older_state(snapshot->config);
        return true;
    }
    snapshot->memory = (Memory){recall, state};
    state_begin(state);
    excluded_recall(state, snapshot->exclusions);
    stored->metadata = metadata_read(state);
    stored->has_terms = site_terms_read(state, &stored->terms);
    return state_commit(state, error);
}

static const char *why_off(const Snapshot *snapshot, const Stored *stored)
{
    if (snapshot->config->return_date_concepts != NULL)
        return NULL;
    if (stored->metadata.predates_return_dates || (stored->has_terms && !stored->terms.is_new_site))
        return "this site was set up before they could be read";
    /* An exclusion that is added later must not end the reminders of every other patient. */
    if (stored->metadata.return_scope == 0 &&
        exclusions_name_only_booked_services(snapshot->exclusions))
        return "exclude_services names no form or encounter type, so they would get round it";
    return NULL;
}

static bool find_return_dates(Snapshot *snapshot, State *state, const Stored *stored, Instant now,
                              GError **error)
{
    const AgentConfig *config = snapshot->config;
    if (snapshot->layout->return_date_ids->len == 0)
        return true;
    snapshot->return_dates_why_off = why_off(snapshot, stored);
    snapshot->reads_return_dates = snapshot->return_dates_why_off == NULL;
    if (!snapshot->reads_return_dates)
        snapshot->return_dates_use = RETURN_DATES_OFF;
    else if (stored->has_terms || config->centre_reads_return_dates)
        snapshot->return_dates_use = RETURN_DATES_READ;
    else
        snapshot->return_dates_use = RETURN_DATES_AWAIT_CENTRE;

    snapshot->leads = state != NULL ? return_leads_ref(state->leads) : return_leads_new();
    int64_t since_day = local_day_number(config, reading_earliest_start(snapshot, now));
    if (!return_leads_update(snapshot->leads, snapshot->sql, snapshot->layout, since_day, error))
        return false;
    snapshot->return_dates_found =
        return_leads_count_patients(snapshot->leads, local_day_number(config, now));
    return true;
}

Snapshot *reading_open(const AgentConfig *config, State *state, Instant now, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_open(config, error);
    g_auto(Stored) stored = {0};
    if (snapshot == NULL || !read_state(snapshot, state, &stored, error))
        return NULL;
    snapshot->missing_days = stored.terms.missing_days;
    bool ready = exclusions_match(snapshot->exclusions, snapshot->sql, snapshot->layout, error) &&
                 snapshot_watch_visits(snapshot, stored.terms.encounter_types, now, error) &&
                 find_return_dates(snapshot, state, &stored, now, error);
    return ready ? g_steal_pointer(&snapshot) : NULL;
}

Instant reading_earliest_start(const Snapshot *snapshot, Instant now)
{
    const AgentConfig *config = snapshot->config;
    return agent_config_midnight(config, now, MAX(config->watch_days, snapshot->missing_days));
}
