/* `status` and `release`. */
#include "plugin-agent/cli/commands.h"

#include "plugin-agent/control.h"
#include "plugin-agent/report.h"

#include <stdio.h>

static char *report_while_stopped(const AgentConfig *config, bool json, GError **error)
{
    g_auto(Report) report = {.config = config};
    g_autoptr(GError) failure = NULL;
    g_autoptr(State) state = state_open(config, STATE_READ_ONLY, &failure);
    if (state == NULL && !error_is(failure, ERROR_MISSING)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if (state != NULL && !report_from_state(&report, state, error))
        return NULL;
    return json ? report_as_json(&report) : report_in_words(&report);
}

static bool status(const Args *args, GError **error)
{
    g_autoptr(AgentConfig) config = agent_config_load(args, error);
    if (config == NULL || !become_state_owner(config, error))
        return false;
    bool json = args_switch(args, "json");
    g_autoptr(GError) failure = NULL;
    g_autofree char *text =
        control_request(config, json ? "/status.json" : "/status", NULL, &failure);
    if (text == NULL && !error_is(failure, ERROR_MISSING))
        return fail_with(error, &failure);
    if (text == NULL)
        text = report_while_stopped(config, json, error);
    if (text == NULL)
        return false;
    (void)fputs(text, stdout);
    return true;
}

static bool release(const Args *args, GError **error)
{
    g_autoptr(AgentConfig) config = agent_config_load(args, error);
    g_autofree char *reply = config != NULL ? control_request(config, "/release", "", error) : NULL;
    if (reply == NULL)
        return false;
    puts("Released. After its next read the agent tells the centre that they are gone.");
    return true;
}

const Command COMMAND_STATUS = {
    .name = "status",
    .summary = "Show the backlog, its age, and the last error.",
    .example = "status",
    .flags = FLAGS(JSON_FLAG),
    .run = status,
};

const Command COMMAND_RELEASE = {
    .name = "release",
    .summary = "Confirm that appointments which vanished all at once are really gone.\n"
               "Their reminders then stop. The agent must be running.",
    .example = "release",
    .run = release,
};
