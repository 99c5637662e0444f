#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/cluster_check.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/routing.h"
#include "plugin-agent/agent.h"
#include "plugin-agent/openmrs/clinical_rows.h"
#include "plugin-agent/openmrs/rest.h"

#include <linux/magic.h>
#include <sys/statfs.h>
#include <unistd.h>

/* The folder itself, or else the nearest one above it, in which it would be made. */
static char *nearest_folder(const char *path)
{
    char *folder = g_canonicalize_filename(path, NULL);
    while (!g_file_test(folder, G_FILE_TEST_EXISTS)) {
        g_autofree char *child = folder;
        folder = g_path_get_dirname(child);
    }
    return folder;
}

static bool check_folder(const AgentConfig *config, GError **error)
{
    g_autofree char *folder = nearest_folder(config->state_dir);
    struct statfs disk;
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) || access(folder, W_OK | X_OK) != 0 ||
        statfs(folder, &disk) != 0)
        return fail(error, ERROR_SETUP,
                    "cannot write to %s; create %s for the agent's user, or set state_dir", folder,
                    config->state_dir);
    unsigned long type = (unsigned long)disk.f_type;
    if (type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC)
        return fail(error, ERROR_SETUP, "%s is on a network share; set state_dir to a local disk",
                    folder);
    if ((int64_t)disk.f_bavail * disk.f_bsize < config->disk_floor)
        return fail(error, ERROR_SETUP, "its disk has less free than disk_floor; free some space");
    g_autoptr(GError) failure = NULL;
    g_autoptr(State) state = state_open(config, STATE_READ_ONLY, &failure);
    if (state != NULL && !state_check_sound(state, &failure))
        g_prefix_error(&failure, "cannot use the state in %s: ", config->state_dir);
    if (error_is(failure, ERROR_INVALID))
        error_advise(&failure, "start the agent, which sets it aside and begins afresh");
    /* The agent creates a missing state, and upgrades an older one, as it starts. */
    bool mends_itself = error_is(failure, ERROR_MISSING) || error_is(failure, ERROR_CONFLICT);
    return failure == NULL || mends_itself || fail_with(error, &failure);
}

static void check_state(CheckReport *report, const AgentConfig *config)
{
    g_autoptr(GError) error = NULL;
    if (become_state_owner(config, &error) && check_folder(config, &error))
        check_report_add(report, "state folder", VERDICT_OK, "%s", config->state_dir);
    else
        check_report_add(report, "state folder", VERDICT_FAILED, "%s", error->message);
}

/* The centre passes over a heartbeat that names no agent. */
static bool publish_probe(Broker *broker, const AgentConfig *config, GError **error)
{
    const Heartbeat nobody = {0};
    g_autofree char *routing_key = routing_key_format(config->tenant, ROUTING_HEARTBEAT);
    g_autoptr(GBytes) plain = heartbeat_format(&nobody);
    g_autoptr(GBytes) body = agent_config_seal(config, ROUTING_HEARTBEAT, plain);
    return broker_publish(broker, config->appointment_exchange, routing_key, body, 0, error) &&
           broker_flush(broker, error);
}

static void check_broker(CheckReport *report, const AgentConfig *config)
{
    const char *ask = "ask the centre for this site's config again (`clinicwire tenant config`)";
    const Endpoint *first = config->broker.endpoints->pdata[0];
    g_autoptr(GError) error = NULL;
    g_autoptr(Broker) broker = broker_connect(&config->broker, "clinicwire-agent check", &error);
    if (broker == NULL) {
        if (error_is(error, ERROR_DENIED))
            error_advise(&error, "%s", ask);
        check_report_add(report, "broker", VERDICT_FAILED, "%s", error->message);
        return;
    }
    check_report_add(report, "broker", VERDICT_OK, "%s the login as %s",
                     endpoint_is_secure(first) ? "its name and certificate are good, and it accepts"
                                               : "without TLS, it accepts",
                     first->user);
    cluster_check(report, "broker node", &config->broker);
    if (publish_probe(broker, config, &error) && listener_greet(broker, config, &error)) {
        check_report_add(report, "routing key", VERDICT_OK,
                         "may publish appointment.%s.* and read the centre's requests",
                         config->tenant);
        return;
    }
    if (error_is(error, ERROR_DENIED))
        error_advise(&error, "tenant must be the login's own; %s", ask);
    check_report_add(report, "routing key", VERDICT_FAILED, "%s", error->message);
}

static void check_write_back(CheckReport *report, const AgentConfig *config)
{
    g_autoptr(GError) error = NULL;
    if (config->openmrs_url == NULL)
        check_report_add(report, "write-back", VERDICT_OK,
                         "off; staff get patients' cancellations as a list");
    else if (rest_check_login(config, &error))
        check_report_add(report, "write-back", VERDICT_OK, "OpenMRS accepts the login as %s",
                         config->openmrs_user);
    else
        check_report_add(report, "write-back", VERDICT_FAILED, "%s", error->message);
}

/* The default lists several distributions' types, so only a site's own must each match. */
static void check_discharge_types(CheckReport *report, Snapshot *snapshot)
{
    const char *key = "discharge_types";
    const char *advice = "give a name or uuid as Manage Encounter Types shows it";
    g_autoptr(GPtrArray) wanted = text_split_list(snapshot->config->discharge_types);
    g_autoptr(GPtrArray) names = clinical_rows_discharge_types(snapshot, wanted, NULL);
    if (names == NULL)
        return;
    if (names->len == 0) {
        check_report_add(report, key, VERDICT_WARNING,
                         "it matches no encounter type, so no summary will be made; %s", advice);
        return;
    }
    g_autofree char *list = text_join(names, ", ");
    check_report_add(report, key, VERDICT_OK, "%s", list);
    if (settings_given(snapshot->config->settings, key) == NULL)
        return;
    for (guint i = 0; i < wanted->len; i++) {
        g_autoptr(GPtrArray) one = text_slice(wanted, i, 1);
        g_autoptr(GPtrArray) matches = clinical_rows_discharge_types(snapshot, one, NULL);
        if (matches != NULL && matches->len == 0)
            check_report_add(report, key, VERDICT_WARNING, "\"%s\" matches no encounter type; %s",
                             (const char *)wanted->pdata[i], advice);
    }
}

static void check_clinical(CheckReport *report, const AgentConfig *config)
{
    bool reads = config->openmrs != NULL && (config->workflows & WATCHING_WORKFLOWS) != 0;
    g_autoptr(Snapshot) snapshot = reads ? snapshot_open(config, NULL) : NULL;
    for (Workflow workflow = WORKFLOW_PAGING;
         snapshot != NULL && workflow <= WORKFLOW_RECONCILIATION; workflow *= 2) {
        if ((config->workflows & workflow) == 0)
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) none = clinical_rows_above(snapshot, workflow, G_MAXINT, &error);
        if (none != NULL)
            check_report_add(report, workflow_name(workflow), VERDICT_OK, "its tables can be read");
        else
            check_report_add(
                report, workflow_name(workflow), VERDICT_FAILED,
                "%s; GRANT SELECT on the whole database, or have the centre turn this workflow off",
                error->message);
        if (workflow == WORKFLOW_DISCHARGE)
            check_discharge_types(report, snapshot);
    }
}

bool check_site(AgentConfig *config, bool json, GError **error)
{
    CheckReport report = {.json = json};
    /* This may need root, which the state's check gives up. */
    pin_exclusions(&report, config);
    check_state(&report, config);
    check_openmrs(&report, config);
    check_clinical(&report, config);
    check_write_back(&report, config);
    check_broker(&report, config);
    return check_report_conclude(&report, error);
}

static bool check(const Args *args, GError **error)
{
    g_autoptr(AgentConfig) config = agent_config_load(args, error);
    return config != NULL && check_site(config, args_switch(args, "json"), error);
}

const Command COMMAND_CHECK = {
    .name = "check",
    .summary = "Test the state folder, OpenMRS and the link to the centre, and name each fix.\n"
               "It also writes the uuids of what is excluded into the config.",
    .example = "check",
    .flags = FLAGS(JSON_FLAG),
    .run = check,
};
