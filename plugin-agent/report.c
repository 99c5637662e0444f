#include "plugin-agent/report.h"

#include "common/base/metrics.h"
#include "common/base/text.h"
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

bool report_from_agent(Report *report, Agent *agent, GError **error)
{
    report->running = true;
    report->config_changed = agent_config_has_changed(agent->config);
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

char *report_in_words(const Report *report)
{
    const Metadata *metadata = &report->metadata;
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "Agent:      %s, for %s\n",
                           report->running ? "running" : "NOT running", report->config->tenant);
    if (report->running)
        append_links(out, report);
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
    for (guint i = 0; i < count_unmatched(report); i++)
        g_string_append_printf(
            out,
            "WARNING:    %s matches nothing in OpenMRS, so no appointment\n"
            "            is kept back for it. Correct the setting, and restart the agent.\n",
            (const char *)report->unmatched_exclusions->pdata[i]);
    if (report->config_changed)
        g_string_append_printf(out,
                               "WARNING:    %s has changed since the agent started.\n"
                               "            Restart the agent, which still has the old settings.\n",
                               report->config->path);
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
