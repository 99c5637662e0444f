/* How the agent is doing, for `status` and /metrics. */
#pragma once

#include "plugin-agent/agent.h"
#include "plugin-agent/state/metadata.h"

typedef struct {
    const AgentConfig *config;
    bool running;
    bool config_changed; /* since the running agent read it */
    Metadata metadata;
    int64_t backlog;
    Instant oldest;
    int64_t tracked;
    GPtrArray *unmatched_exclusions; /* NULL if there is no state yet */
    int64_t disk_bytes;
    Instant last_read;
    Duration read_took;
    LookBack look_back;
    int64_t published;
    char *broker_problem;
    char *openmrs_problem;
} Report;

/* What the state folder alone can tell. */
MUST_USE bool report_from_state(Report *report, State *state, GError **error);
MUST_USE bool report_from_agent(Report *report, Agent *agent, GError **error);
void report_clear(Report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

char *report_in_words(const Report *report);
char *report_as_json(const Report *report);
char *report_as_metrics(const Report *report);
