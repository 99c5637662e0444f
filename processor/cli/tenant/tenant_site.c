/* A tenant's link to its site: config, rotate, resync and remove. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/tenant/tenant_edit.h"
#include "processor/provisioning/agent_file.h"
#include "processor/provisioning/logins.h"
#include "processor/store/access/audit.h"
#include "processor/store/database/erasure.h"
#include "processor/store/database/journal.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/progress.h"
#include "processor/transactions/tenant/remove_tenant.h"

#include <inttypes.h>
#include <stdio.h>

/* clang-format off */
#define AGENT_CONFIG_FLAG {"agent-config", "FILE", "Where to write the file for the site"}
/* clang-format on */

static bool write_agent_file(const Centre *centre, GError **error)
{
    const char *path = args_flag(centre->args, "agent-config");
    const Tenant *tenant = catalogue_tenant(centre->store, args_at(centre->args, 0), error);
    if (tenant == NULL || !agent_file_write(centre->config, tenant, path, error))
        return false;
    printf("Wrote %s. Send it to the site by a private channel, for `clinicwire-agent setup`.\n",
           path);
    return true;
}

static bool config(const Args *args, GError **error)
{
    if (args_required_flag(args, "agent-config", error) == NULL)
        return false;
    g_autoptr(Centre) centre = centre_open(args, error);
    return centre != NULL && write_agent_file(centre, error) &&
           audit_add(centre->store, "tenant config", args_at(args, 0), NULL, error);
}

static bool prepare_rotation(Tenant *tenant, const Args *args G_GNUC_UNUSED,
                             GError **error G_GNUC_UNUSED)
{
    if (tenant->credentials.next_password == NULL)
        tenant_issue_credentials(tenant);
    return true;
}

static bool begin_rotation(const Centre *centre, GError **error)
{
    if (args_required_flag(centre->args, "agent-config", error) == NULL ||
        !tenant_edit(centre, "tenant rotate", prepare_rotation, error) ||
        !write_agent_file(centre, error))
        return false;
    printf("The old file works until you run `clinicwire tenant rotate %s --finish`.\n",
           args_at(centre->args, 0));
    return true;
}

static bool check_installed(const Centre *centre, const Tenant *tenant, GError **error)
{
    g_autoptr(GHashTable) sites = sites_read(centre->store, NULL, error);
    if (sites == NULL)
        return false;
    const Heartbeat *last = &sites_find(sites, tenant->id)->last;
    return text_equal(last->config_id.text, tenant->credentials.config_id.text) ||
           fail(error, ERROR_UNAVAILABLE,
                "the site's agent is not yet running with the new file; wait for that, or add "
                "--force to lock the old file out now");
}

static bool complete_rotation(Tenant *tenant, const Args *args G_GNUC_UNUSED,
                              GError **error G_GNUC_UNUSED)
{
    Credentials *credentials = &tenant->credentials;
    if (credentials->next_password != NULL)
        text_replace(&credentials->password, credentials->next_password);
    text_replace(&credentials->next_password, NULL);
    return true;
}

/* Otherwise `init` after a restore would give the old password its rights again. */
static bool journal_credentials(Store *store, const char *id, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, id, error);
    if (tenant == NULL)
        return false;
    g_autoptr(GBytes) sealed = catalogue_sealed_credentials(store, tenant);
    g_autofree char *secret =
        g_base64_encode(g_bytes_get_data(sealed, NULL), g_bytes_get_size(sealed));
    const JournalEntry entry = {JOURNAL_REPLACE_CREDENTIALS, id, .secret = secret};
    return journal_add(store, &entry, error);
}

/* A new password would leave open connections alone. Deleting the user closes them. */
static bool finish_rotation(const Centre *centre, GError **error)
{
    const char *id = args_at(centre->args, 0);
    const Tenant *tenant = catalogue_tenant(centre->store, id, error);
    if (tenant == NULL)
        return false;
    const char *password = tenant->credentials.next_password;
    if (password == NULL)
        return fail(error, ERROR_INVALID,
                    "no rotation is under way; begin one with --agent-config");
    if (!args_switch(centre->args, "force") && !check_installed(centre, tenant, error))
        return false;
    g_autoptr(Logins) logins = logins_open(centre->store, error);
    if (logins == NULL || !logins_revoke(logins, id, error) ||
        !logins_grant(logins, id, password, error) ||
        !tenant_edit(centre, "tenant rotate --finish", complete_rotation, error) ||
        !STORE_TRANSACT(centre->store, error, journal_credentials, id))
        return fail_advising(error, "then run this again");
    centre_copy_journal(centre);
    puts("The old password no longer works.");
    return true;
}

static bool rotate(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    return args_switch(args, "finish") ? finish_rotation(centre, error)
                                       : begin_rotation(centre, error);
}

static bool resync(const Args *args, GError **error)
{
    const char *id = args_at(args, 0);
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || catalogue_tenant(centre->store, id, error) == NULL ||
        !sites_want_resync(centre->store, id, error) ||
        !audit_add(centre->store, "tenant resync", id, NULL, error))
        return false;
    puts("The scheduler will ask the site for its whole state. `clinicwire status` shows the "
         "result.");
    return true;
}

static bool remove_tenant(const Args *args, GError **error)
{
    const char *id = args_at(args, 0);
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || catalogue_tenant(centre->store, id, error) == NULL)
        return false;
    Store *store = centre->store;
    g_autofree char *question = g_strdup_printf("Erase %s and its patients' data for good?", id);
    g_autoptr(Logins) logins = logins_open(store, error);
    if (logins == NULL || !args_confirm(args, question, error))
        return false;

    int64_t erased = 0;
    if (!audit_add(store, "tenant remove", id, NULL, error) ||
        !STORE_RECONFIGURE(store, error, remove_tenant_begin, id) ||
        !logins_revoke(logins, id, error) || !logins_empty_commands(logins, id, error) ||
        !remove_tenant_finish(store, id, &erased, error))
        return fail_advising(error, "then run this again to finish");
    centre_copy_journal(centre);
    printf("Removed %s, its login and its %" PRId64 " appointments.\n", id, erased);
    return true;
}

const Command COMMAND_TENANT_CONFIG = {
    .name = "tenant config",
    ONE_ARGUMENT("ID"),
    .summary = "Write a clinic's agent config again.\n"
               "If the lost one may be in other hands, use `tenant rotate`.",
    .example = "tenant config hospital-nairobi --agent-config hospital-nairobi.ini",
    .flags = FLAGS(AGENT_CONFIG_FLAG),
    .run = config,
};

const Command COMMAND_TENANT_ROTATE = {
    .name = "tenant rotate",
    ONE_ARGUMENT("ID"),
    .summary = "Replace a clinic's password and sealing key, in two steps.\n"
               "First write a new config. Once the site runs with it, give --finish.",
    .example = "tenant rotate hospital-nairobi --agent-config hospital-nairobi.ini",
    .flags = FLAGS(AGENT_CONFIG_FLAG, {"finish", NULL, "End the old password"},
                   {"force", NULL, "Finish although the site has not installed the new file"}),
    .run = rotate,
};

const Command COMMAND_TENANT_RESYNC = {
    .name = "tenant resync",
    ONE_ARGUMENT("ID"),
    .summary = "Ask a clinic's agent to send its whole state again. No reminder is repeated.",
    .example = "tenant resync hospital-nairobi",
    .run = resync,
};

const Command COMMAND_TENANT_REMOVE = {
    .name = "tenant remove",
    ONE_ARGUMENT("ID"),
    .summary = "Close a clinic's connections, and erase it and its patients' data.",
    .example = "tenant remove hospital-nairobi",
    .flags = FLAGS(YES_FLAG),
    .run = remove_tenant,
};
