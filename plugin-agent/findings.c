#include "plugin-agent/findings.h"

#include "common/base/log.h"
#include "plugin-agent/state/excluded.h"

static void warn_of_news(const Snapshot *snapshot, int64_t times_in_doubt, const Metadata *before)
{
    const char *problem = snapshot->visit_sources->problem;
    if (problem != NULL && before->visits_problem[0] == '\0')
        LOG_WARNING("visits.unwatched", {"problem", as_text(problem)});
    if (snapshot->return_dates_use == RETURN_DATES_OFF &&
        before->return_dates_use != RETURN_DATES_OFF && snapshot->return_dates_found > 0)
        LOG_WARNING("return_dates.off", {"patients", as_int(snapshot->return_dates_found)},
                    {"because", as_text(snapshot->return_dates_why_off)},
                    {"next", as_text("run `clinicwire-agent check`")});
    if (times_in_doubt > 0 && before->times_in_doubt == 0)
        LOG_WARNING("times.in_doubt", {"appointments", as_int(times_in_doubt)},
                    {"problem", as_text("OpenMRS saved them in another zone than openmrs_timezone, "
                                        "so they are held; run `clinicwire-agent check`")});
}

void findings_note(const Snapshot *snapshot, int64_t times_in_doubt, Metadata *metadata)
{
    warn_of_news(snapshot, times_in_doubt, metadata);
    const char *distribution = snapshot->layout->distribution;
    const char *problem = snapshot->visit_sources->problem;
    g_strlcpy(metadata->visits_problem, problem != NULL ? problem : "",
              sizeof metadata->visits_problem);
    g_strlcpy(metadata->distribution, distribution != NULL ? distribution : "",
              sizeof metadata->distribution);
    metadata->return_dates_use = snapshot->return_dates_use;
    metadata->return_dates_found = snapshot->return_dates_found;
    metadata->times_in_doubt = times_in_doubt;
}

bool findings_follow_exclusions(State *state, const Snapshot *snapshot, bool has_synced,
                                GError **error)
{
    state_begin(state);
    g_autoptr(GPtrArray) before = excluded_list_unmatched(state);
    excluded_save(state, snapshot->exclusions);
    g_autoptr(GPtrArray) unmatched = excluded_list_unmatched(state);
    if (!state_commit(state, error))
        return false;
    /* A new state folder cannot tell a mistyped name from a service that has been renamed. */
    if (unmatched->len > 0 && !has_synced)
        return fail(error, ERROR_SETUP,
                    "nothing is sent, because an exclusion matches nothing in OpenMRS and may have "
                    "been renamed; run `sudo clinicwire-agent exclude` at the site");

    for (guint i = 0; i < unmatched->len; i++)
        if (!state->has_warned_of_exclusions ||
            !g_ptr_array_find_with_equal_func(before, unmatched->pdata[i], g_str_equal, NULL))
            LOG_WARNING("exclusion.unmatched", {"setting", as_text(unmatched->pdata[i])},
                        {"problem", as_text("OpenMRS has no such name or uuid, so nothing is left "
                                            "out; correct it and restart the agent")});
    state->has_warned_of_exclusions = true;
    return true;
}
