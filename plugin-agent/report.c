#include "plugin-agent/report.h"

#include "common/base/metrics.h"
#include "common/base/text.h"
#include "plugin-agent/standing.h"
#include "plugin-agent/state/excluded.h"
#include "plugin-agent/state/outbox.h"
#include "plugin-agent/state/tracked.h"

#include <inttypes.h>

bool report_from_state(Report *report, State *state, GError **error)
{
    report->config = state->config;
    state_begin(state);
    report->metadata = metadata_read(state);
    report->backlog = outbox_count(state);
    report->oldest = outbox_oldest(state);
    report->tracked = tracked_count(state, NEVER);
    report->look_back = state->look_back;
    report->unmatched_exclusions = excluded_list_unmatched(state);
    report->disk_bytes = state_size(state);
    return state_commit(state, error);
}

static bool follows_all(const GPtrArray *exclusions, const char *key, const char *list)
{
    g_autoptr(GPtrArray) items = text_split_list(list);
    for (guint i = 0; i < items->len; i++) {
        g_autoptr(GPtrArray) pins = pins_of(items->pdata[i]);
        for (guint p = 0; p < pins->len; p++)
            if (!exclusions_cover(exclusions, key, NULL, pins->pdata[p]))
                return false;
    }
    return true;
}

/* A pin that `check` wrote is one that the agent follows already. One added by hand may not be. */
static bool has_unfollowed_pins(State *state)
{
    g_autoptr(GPtrArray) exclusions = exclusions_from_config(state->config);
    state_begin(state);
    excluded_recall(state, exclusions);
    if (!state_commit(state, NULL))
        return false;
    for (size_t i = 0; i < EXCLUSION_KEY_COUNT && exclusions->len > 0; i++) {
        g_autofree char *list = config_file_value(state->config->path, EXCLUSION_KEYS[i]);
        if (!follows_all(exclusions, EXCLUSION_KEYS[i], list))
            return true;
    }
    return false;
}

bool report_from_agent(Report *report, Agent *agent, GError **error)
{
    report->running = true;
    report->config_changed =
        agent_config_has_changed(agent->config) || has_unfollowed_pins(agent->state);
    report->last_read = agent->last_read;
    report->read_took = agent->read_took;
    report->published = agent->published;
    report->broker_problem = dependency_problem(agent->publishing.dependency);
    if (agent->openmrs != NULL)
        report->openmrs_problem = dependency_problem(agent->openmrs);
    if (agent->clinical != NULL && report->openmrs_problem == NULL)
        report->openmrs_problem = dependency_problem(agent->clinical);
    return report_from_state(report, agent->state, error);
}

void report_clear(Report *report)
{
    g_free(report->broker_problem);
    g_free(report->openmrs_problem);
    g_clear_pointer(&report->unmatched_exclusions, g_ptr_array_unref);
}

static guint count_unmatched(const Report *report)
{
    return report->unmatched_exclusions != NULL ? report->unmatched_exclusions->len : 0;
}

static Duration age_of(Instant instant)
{
    Duration age = instant_now() - instant;
    return instant != NEVER ? MAX(age, 0) : 0;
}

static void append_links(GString *out, const Report *report)
{
    g_string_append_printf(out, "Centre:     %s\n",
                           report->broker_problem != NULL ? report->broker_problem : "connected");
    if (report->config->openmrs == NULL)
        g_string_append(out, "OpenMRS:    no database is set; only pushed events are sent\n");
    else if (report->openmrs_problem != NULL)
        g_string_append_printf(out, "OpenMRS:    %s\n", report->openmrs_problem);
    else
        g_string_append_printf(out, "OpenMRS:    read %s ago; watching %" PRId64 " appointments\n",
                               duration_describe(age_of(report->last_read)).text, report->tracked);
}

static bool watches_visits(const Report *report)
{
    return report->config->openmrs != NULL && report->metadata.scope != 0 &&
           report->metadata.visits_problem[0] == '\0';
}

static void append_visits(GString *out, const Report *report)
{
    const Metadata *metadata = &report->metadata;
    if (report->config->openmrs != NULL && metadata->visits_problem[0] != '\0')
        g_string_append_printf(out, "Visits:     NOT watched, so who came is unknown:\n%12s%s\n",
                               "", metadata->visits_problem);
    if (!watches_visits(report))
        return;
    g_string_append_printf(out,
                           "Visits:     watched for %" PRId64 " days; nine in ten are typed in ",
                           report->config->watch_days);
    if (metadata->entry_delay == 0)
        g_string_append(out, "on the day\n");
    else
        g_string_append_printf(out, "within %s of their day\n",
                               duration_describe(metadata->entry_delay).text);
}

static void append_site(GString *out, const Metadata *metadata)
{
    static const char *const USES[] = {
        [RETURN_DATES_READ] = "they are read.",
        [RETURN_DATES_OFF] =
            "they are OFF.\n"
            "            `clinicwire-agent check` says why, and lists the kinds of care. To read\n"
            "            them, " TO_TURN_ON_RETURN_DATES ".",
        [RETURN_DATES_AWAIT_CENTRE] =
            "they wait for the centre,\n"
            "            which must have release 0.3.0 or later. For a site with no link, ask\n"
            "            whether it has, and then set centre_reads_return_dates = yes.",
    };
    if (metadata->has_synced)
        g_string_append_printf(out, "Site:       %s\n",
                               metadata->distribution[0] != '\0' ? metadata->distribution
                                                                 : "no known distribution");
    if (metadata->return_dates_use != RETURN_DATES_ABSENT)
        g_string_append_printf(out,
                               "Forms:      return dates are coming for %" PRId64 " patients; %s\n",
                               metadata->return_dates_found, USES[metadata->return_dates_use]);
    if (metadata->times_in_doubt > 0)
        g_string_append_printf(
            out,
            "WARNING:    OpenMRS saved %" PRId64
            " of the coming bookings in another time zone, so\n"
            "            their times are held. Restart OpenMRS in its old zone, and save those\n"
            "            bookings again. `clinicwire-agent check` names them.\n",
            metadata->times_in_doubt);
}

static void append_unmatched(GString *out, const Report *report)
{
    for (guint i = 0; i < count_unmatched(report); i++)
        g_string_append_printf(out,
                               "WARNING:    %s matches nothing in OpenMRS, so %s.\n"
                               "            Run `clinicwire-agent exclude` to mend it.\n",
                               (const char *)report->unmatched_exclusions->pdata[i],
                               report->metadata.has_synced ? "it keeps nothing back"
                                                           : "NOTHING is sent");
}

char *report_in_words(const Report *report)
{
    const Metadata *metadata = &report->metadata;
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "Agent:      %s, for %s\n",
                           report->running ? "running" : "NOT running", report->config->tenant);
    if (report->running)
        append_links(out, report);
    if (report->config->openmrs != NULL)
        append_site(out, metadata);
    append_visits(out, report);
    if (report->backlog == 0)
        g_string_append(out, "Backlog:    0; nothing waits to be sent\n");
    else
        g_string_append_printf(out, "Backlog:    %" PRId64 "; the oldest has waited %s\n",
                               report->backlog, duration_describe(age_of(report->oldest)).text);
    if (metadata->held_back > 0)
        g_string_append_printf(
            out,
            "Held back:  %" PRId64 " appointments vanished from OpenMRS at once, and are still\n"
            "            being reminded. If this is the wrong database or an old backup, put\n"
            "            that right. If they are really gone, run `clinicwire-agent release`.\n",
            metadata->held_back);
    append_unmatched(out, report);
    if (report->config_changed)
        g_string_append_printf(
            out,
            "WARNING:    %s%s has changed since the agent started.\n"
            "            Restart the agent, which still has the old settings.\n",
            report->config->path,
            report->config->distributions_file != NULL ? " or its distributions_file" : "");
    if (metadata->last_error_at != NEVER)
        g_string_append_printf(out, "Last error: %s ago, %s\n",
                               duration_describe(age_of(metadata->last_error_at)).text,
                               metadata->last_error);
    return g_string_free(out, FALSE);
}

char *report_as_json(const Report *report)
{
    const Metadata *metadata = &report->metadata;
    g_autofree char *last_error = g_utf8_make_valid(metadata->last_error, -1);
    g_autofree char *visits_problem = g_utf8_make_valid(metadata->visits_problem, -1);
    g_autofree char *distribution = g_utf8_make_valid(metadata->distribution, -1);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const GPtrArray *unmatched = count_unmatched(report) > 0 ? report->unmatched_exclusions : none;
    g_autofree char *json = json_format_fields(FIELDS(
        {"tenant", as_text(report->config->tenant)}, {"running", as_bool(report->running)},
        {"configChanged", as_bool(report->config_changed)}, {"backlog", as_int(report->backlog)},
        {"oldestAgeSeconds", as_int(age_of(report->oldest) / SECOND)},
        {"watched", as_int(report->tracked)}, {"heldBack", as_int(metadata->held_back)},
        {"unmatchedExclusions", as_texts(unmatched)}, {"lastRead", as_time(report->last_read)},
        {"watchDays", as_int(watches_visits(report) ? report->config->watch_days : 0)},
        {"visitsReadAt", as_time(report->look_back.visits_read_at)},
        {"entryDelaySeconds", as_int(metadata->entry_delay / SECOND)},
        {"visitsProblem", as_text(text_or_null(visits_problem))},
        {"distribution", as_text(text_or_null(distribution))},
        {"returnDates", as_text(return_date_use_name(metadata->return_dates_use))},
        {"returnDatesFound", as_int(metadata->return_dates_found)},
        {"timesInDoubt", as_int(metadata->times_in_doubt)},
        {"diskBytes", as_int(report->disk_bytes)},
        {"brokerProblem", as_text(report->broker_problem)},
        {"openmrsProblem", as_text(report->openmrs_problem)},
        {"lastError", as_text(metadata->last_error_at != NEVER ? last_error : NULL)},
        {"lastErrorAt", as_time(metadata->last_error_at)}));
    return g_strconcat(json, "\n", NULL);
}

char *report_as_metrics(const Report *report)
{
    /* clang-format off */
    const struct {
        Metric metric;
        double value;
    } figures[] = {
        {{"clinicwire_agent_backlog_events", "Events that the broker has yet to confirm."},
         (double)report->backlog},
        {{"clinicwire_agent_backlog_age_seconds", "How long the oldest of them has waited."},
         (double)age_of(report->oldest) / SECOND},
        {{"clinicwire_agent_published_events_total", "Events that the broker has confirmed."},
         (double)report->published},
        {{"clinicwire_agent_watched_appointments", "Appointments in the agent's own copy."},
         (double)report->tracked},
        {{"clinicwire_agent_held_back_appointments", "Vanished appointments that wait for release."},
         (double)report->metadata.held_back},
        {{"clinicwire_agent_unmatched_exclusions", "Exclusions that match nothing in OpenMRS."},
         count_unmatched(report)},
        {{"clinicwire_agent_times_in_doubt", "Coming bookings that were saved in another time zone."},
         (double)report->metadata.times_in_doubt},
        {{"clinicwire_agent_last_read_timestamp_seconds", "When OpenMRS was last read to the end."},
         (double)report->last_read / SECOND},
        {{"clinicwire_agent_read_duration_seconds", "How long the last read took."},
         (double)report->read_took / SECOND},
        {{"clinicwire_agent_look_back_duration_seconds", "How long the past days last took, on top."},
         (double)report->look_back.took / SECOND},
        {{"clinicwire_agent_state_bytes", "The size of the state database."},
         (double)report->disk_bytes},
        {{"clinicwire_agent_broker_up", "1 if events can be published."},
         report->broker_problem == NULL},
    };
    /* clang-format on */
    g_autoptr(Metrics) metrics = metrics_new();
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        metrics_set(metrics, &figures[i].metric, NULL, figures[i].value);
    return metrics_format(metrics);
}
