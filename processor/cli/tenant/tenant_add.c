#include "processor/cli/commands.h"

#include "processor/actions/message/text_notes.h"
#include "processor/actions/programme/programme_notes.h"
#include "processor/cli/tenant/tenant_edit.h"
#include "processor/provisioning/logins.h"
#include "processor/store/tenant/catalogue.h"

#include <stdio.h>

/* One that was stored but never given its login is added again, with new credentials. */
static bool store_new_tenant(Store *store, const Tenant *tenant, GError **error)
{
    const Tenant *stored = catalogue_any_tenant(store, tenant->id, NULL);
    if (stored != NULL && stored->removing)
        return fail(error, ERROR_INVALID, "%s is half removed; run `clinicwire tenant remove %s`",
                    tenant->id, tenant->id);
    if (stored != NULL && stored->provisioned)
        return fail(error, ERROR_INVALID,
                    "the tenant %s exists; change it with `tenant set`, or get its agent's config "
                    "again with `tenant config`",
                    tenant->id);
    return tenant_save_audited(store, tenant, "tenant add", error);
}

static Tenant *tenant_from_flags(const Args *args, GError **error)
{
    g_autoptr(Tenant) tenant = tenant_new(args_at(args, 0));
    if (!tenant_id_check(tenant->id, error) || !args_apply_flags(args, tenant->settings, error) ||
        !tenant_check(tenant, error) || args_required_flag(args, "agent-config", error) == NULL) {
        error_reclass(error, ERROR_USAGE);
        return NULL;
    }
    tenant_issue_credentials(tenant);
    return g_steal_pointer(&tenant);
}

static bool add(const Args *args, GError **error)
{
    const char *path = args_flag(args, "agent-config");
    g_autoptr(Tenant) tenant = tenant_from_flags(args, error);
    g_autoptr(Centre) centre = tenant != NULL ? centre_open(args, error) : NULL;
    g_autoptr(Logins) logins = centre != NULL ? logins_open(centre->store, error) : NULL;
    if (logins == NULL || !logins_check_free(logins, tenant->id, error) ||
        !STORE_RECONFIGURE(centre->store, error, store_new_tenant, tenant) ||
        !logins_provision(logins, tenant, path, error))
        return false;
    printf("Added %s%s. Send %s to the site by a private channel.\n", tenant->id,
           tenant->paused ? ", paused" : "", path);
    text_notes_print(centre->store, tenant);
    return programme_notes_print(centre->store, tenant->id, error);
}

const Command COMMAND_TENANT_ADD = {
    .name = "tenant add",
    ONE_ARGUMENT("ID"),
    .summary = "Store a clinic, create its login on the broker, and write its agent's config.",
    .example = "tenant add hospital-nairobi --name \"Nairobi Hospital\" --timezone Africa/Nairobi "
               "--region KE --provider sms --agent-config hospital-nairobi.ini",
    .flags = FLAGS({"agent-config", "FILE", "Where to write the file for the site"}),
    .setting_flags = TENANT_SETTINGS,
    .run = add,
};
