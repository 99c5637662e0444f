#include "plugin-agent/cli/commands.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/ini.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SERVICE_USER "clinicwire-agent"

/* A newer file from the centre replaces all of these, even by leaving one out. */
static const char *const CENTRE_KEYS[] = {
    "broker_url", "ca_certificates", "sealing_key",          "config_id",
    "clinical",   "clinic_timezone", "appointment_exchange", "commands_prefix",
};

/* The site's own settings survive, so that a rotated config is installed the same way. */
static bool merge_settings(const Args *args, AgentConfig *config, const char *installed,
                           GError **error)
{
    if (g_file_test(installed, G_FILE_TEST_EXISTS) &&
        !settings_read_file(config->settings, installed, error))
        return false;
    g_autofree char *earlier_tenant = g_strdup(config->tenant);
    for (size_t i = 0; i < G_N_ELEMENTS(CENTRE_KEYS); i++)
        if (!settings_set(config->settings, CENTRE_KEYS[i], NULL, error))
            return false;
    if (!settings_read_file(config->settings, args_at(args, 0), error) ||
        !settings_read_environment(config->settings, AGENT_ENVIRONMENT_PREFIX, error) ||
        !args_apply_flags(args, config->settings, error))
        return false;
    if (earlier_tenant != NULL && !text_equal(earlier_tenant, config->tenant))
        return fail(error, ERROR_INVALID,
                    "%s is for the tenant %s; for a second one give --config and --state-dir",
                    installed, earlier_tenant);
    return settings_check_required(config->settings, error) ||
           fail_advising(error, "give setup the file that the centre sent");
}

static bool give_to_service_user(const char *path, GError **error)
{
    const struct passwd *user = geteuid() == 0 ? getpwnam(SERVICE_USER) : NULL;
    if (user != NULL && chown(path, user->pw_uid, user->pw_gid) != 0)
        return fail(error, ERROR_DENIED, "cannot give %s to %s: %s", path, SERVICE_USER,
                    g_strerror(errno));
    return true;
}

/* Others may pass through any folders that this makes, as the service's user must. */
static bool make_folder(const char *path, int mode, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    mode_t mask = umask(0022);
    bool made = g_mkdir_with_parents(parent, 0755) == 0 && g_mkdir_with_parents(path, mode) == 0;
    umask(mask);
    return made || fail(error, ERROR_DENIED, "cannot create %s: %s; run setup with sudo", path,
                        g_strerror(errno));
}

static bool make_folders(const AgentConfig *config, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!make_folder(folder, 0755, error))
        return false;
    return g_file_test(config->state_dir, G_FILE_TEST_EXISTS) ||
           (make_folder(config->state_dir, 0700, error) &&
            give_to_service_user(config->state_dir, error));
}

static bool install(const AgentConfig *config, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new("# Clinicwire agent. Keep this file secret.\n"
                                           "# `clinicwire-agent run --help-settings` lists every "
                                           "setting.\n");
    for (const Setting *setting = AGENT_SETTINGS; setting->key != NULL; setting++) {
        const char *value = settings_given(config->settings, setting->key);
        if (value != NULL)
            ini_append(text, setting->key, value);
    }
    if (!file_write_private(path, text->str, error) || !give_to_service_user(path, error))
        return false;
    printf("Installed %s.\n\n", path);
    return true;
}

/* Either answer is kept, so that a later setup does not ask again. */
static bool offer_metering(const Args *args, AgentConfig *config, GError **error)
{
    if (args_switch(args, "yes") || settings_given(config->settings, "metered") != NULL)
        return true;
    g_autofree char *answer = terminal_ask(
        "Is the link to the centre paid by the megabyte? If so, the agent reports less often",
        "no");
    return answer == NULL || settings_set(config->settings, "metered",
                                          text_list_has("y,yes", answer) ? "yes" : "no", error);
}

static bool setup(const Args *args, GError **error)
{
    const char *path = args_config_path(args, AGENT_ENVIRONMENT_PREFIX, AGENT_DEFAULT_CONFIG);
    g_autoptr(AgentConfig) config = agent_config_new();
    config->path = path;
    if (!merge_settings(args, config, path, error) || !make_folders(config, path, error))
        return false;
    if (!args_switch(args, "no-database") && !setup_database(args, config, error))
        return false;
    if (!offer_metering(args, config, error) || !agent_config_finish(config, error) ||
        !install(config, path, error) || !check_site(config, false, error))
        return false;
    if (text_equal(path, AGENT_DEFAULT_CONFIG))
        puts("\nAll is ready. Start the agent, or restart it:\n"
             "  sudo systemctl enable clinicwire-agent && sudo systemctl restart clinicwire-agent");
    else
        printf("\nAll is ready. Start the agent, or restart it:\n"
               "  clinicwire-agent run --config %s\n",
               path);
    return true;
}

const Command COMMAND_SETUP = {
    .name = "setup",
    ONE_ARGUMENT("FILE"),
    .summary = "Install the config that the centre sent, connect to OpenMRS, and check it all.\n"
               "It writes to --config. Any setting given as a flag is kept there and not asked\n"
               "for, such as --openmrs-timezone ZONE, --metered yes or --allow-plaintext yes.",
    .example = "setup hospital-nairobi.ini",
    .flags = FLAGS({"properties", "FILE", "OpenMRS's openmrs-runtime.properties"},
                   {"admin-user", "NAME", "The database's administrator (default: root)"},
                   {"admin-password-file", "FILE",
                    "Its password, or - for standard input, to create the account; without it "
                    "the SQL is printed"},
                   {"no-database", NULL, "Read no database; only pass on pushed events"},
                   {"yes", NULL, "Ask nothing that can be worked out"}),
    .run = setup,
};
