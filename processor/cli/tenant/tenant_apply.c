#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/actions/message/text_notes.h"
#include "processor/actions/programme/programme_notes.h"
#include "processor/actions/tenant/tenant_file.h"
#include "processor/cli/tenant/tenant_edit.h"
#include "processor/provisioning/logins.h"
#include "processor/store/tenant/catalogue.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Prints the plan. Returns the ids that still need a login, and counts the others that change. */
static GPtrArray *show_plan(const Store *store, const GPtrArray *tenants, guint *changed)
{
    GPtrArray *added = g_ptr_array_new();
    guint known = 0;
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = tenants->pdata[i];
        const Tenant *stored = catalogue_tenant(store, tenant->id, NULL);
        g_autofree char *changes = tenant_describe_changes(store, tenant);
        g_autofree char *shown = text_printable(changes != NULL ? changes : "its login and config");
        known += stored != NULL;
        if (stored == NULL || !stored->provisioned) {
            printf("add     %s (%s)\n", tenant->id, shown);
            g_ptr_array_add(added, tenant->id);
        } else if (changes != NULL) {
            printf("change  %s (%s)\n", tenant->id, shown);
            (*changed)++;
        }
        if (changes != NULL)
            text_notes_print(store, tenant);
    }
    printf("%u to add, %u to change, %u unchanged, and %u not in the file and left alone.\n",
           added->len, *changed, tenants->len - added->len - *changed,
           g_hash_table_size(store->tenants) - known);
    return added;
}

/* The file is resolved again under the lock, so that another operator's change is not undone. */
static bool save_all(Store *store, const TenantFile *file, GError **error)
{
    g_autoptr(GPtrArray) tenants = tenant_file_resolve(store, file, error);
    for (guint i = 0; tenants != NULL && i < tenants->len; i++) {
        Tenant *tenant = tenants->pdata[i];
        g_autofree char *changes = tenant_describe_changes(store, tenant);
        if (tenant->credentials.password == NULL)
            tenant_issue_credentials(tenant);
        if (changes != NULL && !tenant_save_audited(store, tenant, "tenant apply", error))
            return false;
    }
    return tenants != NULL;
}

static Logins *prepare_to_add(Store *store, const GPtrArray *ids, const char *folder,
                              GError **error)
{
    if (folder == NULL) {
        error_set(error, ERROR_USAGE, "new tenants need --agent-configs, a folder for their files");
        return NULL;
    }
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        error_set(error, ERROR_DENIED, "cannot create %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    g_autoptr(Logins) logins = logins_open(store, error);
    for (guint i = 0; logins != NULL && i < ids->len; i++) {
        progress_show("Checking names on the broker", i, ids->len);
        if (!logins_check_free(logins, ids->pdata[i], error))
            return NULL;
    }
    progress_end();
    return g_steal_pointer(&logins);
}

static bool provision_all(Logins *logins, const Store *store, const GPtrArray *ids,
                          const char *folder, GError **error)
{
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(store, ids->pdata[i], error);
        g_autofree char *path = g_strdup_printf("%s/%s.ini", folder, (char *)ids->pdata[i]);
        progress_show("Tenants added", i, ids->len);
        if (tenant == NULL || !logins_provision(logins, tenant, path, error))
            return false;
    }
    progress_end();
    return true;
}

static GPtrArray *ids_with_new_mappings(const Store *store, const GPtrArray *tenants)
{
    GPtrArray *ids = g_ptr_array_new();
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = tenants->pdata[i];
        const Tenant *stored = catalogue_tenant(store, tenant->id, NULL);
        if (stored != NULL && !text_equal(settings_given(stored->settings, "programmes"),
                                          settings_given(tenant->settings, "programmes")))
            g_ptr_array_add(ids, tenant->id);
    }
    return ids;
}

static bool apply(const Args *args, GError **error)
{
    const char *folder = args_flag(args, "agent-configs");
    g_auto(TenantFile) file = {0};
    if (!tenant_file_read(&file, args_at(args, 0), error))
        return false;
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    Store *store = centre->store;
    g_autoptr(GPtrArray) tenants = tenant_file_resolve(store, &file, error);
    if (tenants == NULL)
        return false;
    guint changed = 0;
    g_autoptr(GPtrArray) added = show_plan(store, tenants, &changed);
    if (args_switch(args, "dry-run") || added->len + changed == 0)
        return true;
    /* An old sheet's empty cells would quietly undo what was set since it was saved. */
    if (file.is_sheet && changed > 0 && isatty(STDIN_FILENO) &&
        !args_confirm(args, "Make these changes?", error))
        return false;

    g_autoptr(GPtrArray) remapped = ids_with_new_mappings(store, tenants);
    g_autoptr(Logins) logins = added->len > 0 ? prepare_to_add(store, added, folder, error) : NULL;
    if ((added->len > 0 && logins == NULL) || !STORE_RECONFIGURE(store, error, save_all, &file) ||
        !provision_all(logins, store, added, folder, error) ||
        !tenant_finish_replanning(store, NULL, error))
        return false;
    for (guint i = 0; i < remapped->len; i++)
        if (!programme_notes_print(store, remapped->pdata[i], error))
            return false;
    if (added->len > 0)
        printf("Done. The new sites' files are in %s.\n", folder);
    else
        puts("Done.");
    return true;
}

const Command COMMAND_TENANT_APPLY = {
    .name = "tenant apply",
    ONE_ARGUMENT("FILE"),
    .summary = "Add and change clinics from a CSV or INI file. It removes none.\n"
               "CSV has a header with id and the flags of `tenant add`. INI has those keys under\n"
               "an [id], or under [defaults]. It is safe to repeat or to interrupt.",
    .example = "tenant apply tenants.csv --agent-configs configs",
    .flags = FLAGS({"dry-run", NULL, "Show the plan, and change nothing"}, YES_FLAG,
                   {"agent-configs", "FOLDER", "Where to write ID.ini for each new tenant"}),
    .run = apply,
};
