/* Adding one tenant by its flags, or many from a file. */
#include "processor/actions/action.h"

#include "common/cli/listing.h"
#include "processor/actions/message/text_notes.h"
#include "processor/actions/programme/programme_notes.h"
#include "processor/actions/tenant/tenant_edit.h"
#include "processor/actions/tenant/tenant_file.h"
#include "processor/provisioning/logins.h"
#include "processor/store/tenant/catalogue.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    Tenant *tenant; /* of `tenant add` */
    TenantFile file;
    GPtrArray *added;    /* the ids that still need a login */
    GPtrArray *remapped; /* the ids whose services get other programmes */
    Logins *logins;
} Adding;

static void adding_free(void *data)
{
    Adding *adding = data;
    g_clear_pointer(&adding->tenant, tenant_free);
    g_clear_pointer(&adding->logins, logins_free);
    tenant_file_clear(&adding->file);
    g_ptr_array_unref(adding->added);
    g_ptr_array_unref(adding->remapped);
    g_free(adding);
}

static Adding *begin(Act *act)
{
    Adding *adding = act_plan(act, g_new0(Adding, 1), adding_free);
    adding->added = g_ptr_array_new_with_free_func(g_free);
    adding->remapped = g_ptr_array_new_with_free_func(g_free);
    return adding;
}

static bool prepare_one(Act *act, GError **error)
{
    Adding *adding = begin(act);
    Tenant *tenant = adding->tenant = tenant_new(act->subject);
    if (!tenant_id_check(tenant->id, error) || !act_apply_settings(act, tenant->settings, error) ||
        !tenant_check(tenant, error) ||
        args_required_flag(act->args, "agent-config", error) == NULL) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    tenant_issue_credentials(tenant);
    adding->logins = logins_open(act->store, error);
    return adding->logins != NULL && logins_check_free(adding->logins, tenant->id, error);
}

/* One that was stored but never given its login is added again, with new credentials. */
static bool save_one(Act *act, GError **error)
{
    const Tenant *tenant = ((Adding *)act->plan)->tenant;
    const Tenant *stored = catalogue_any_tenant(act->store, tenant->id, NULL);
    if (stored != NULL && stored->removing)
        return fail(error, ERROR_INVALID, "%s is half removed; run `clinicwire tenant remove %s`",
                    tenant->id, tenant->id);
    if (stored != NULL && stored->provisioned)
        return fail(error, ERROR_INVALID,
                    "the tenant %s exists; change it with `tenant set`, or get its agent's config "
                    "again with `tenant config`",
                    tenant->id);
    return tenant_save(act, tenant, error);
}

static bool provision_one(Act *act, GError **error)
{
    const Adding *adding = act->plan;
    const char *path = act_text(act, "agent-config");
    if (!logins_provision(adding->logins, adding->tenant, path, error))
        return false;
    act_say(act, "Added %s%s. Send %s to the site by a private channel.", act->subject,
            adding->tenant->paused ? ", paused" : "", path);
    text_notes_say(act, adding->tenant);
    return programme_notes_say(act, act->subject, error);
}

static void preview_tenant(Act *act, Adding *adding, const Tenant *tenant)
{
    const Tenant *stored = catalogue_tenant(act->store, tenant->id, NULL);
    bool is_new = stored == NULL || !stored->provisioned;
    g_autofree char *changes = tenant_describe_changes(act->store, tenant);
    if (!is_new && changes == NULL)
        return;
    act_say(act, "%s %s (%s)", is_new ? "add    " : "change ", tenant->id,
            changes != NULL ? changes : "its login and config");
    g_ptr_array_add(act->tenant_ids, g_strdup(tenant->id));
    if (is_new)
        g_ptr_array_add(adding->added, g_strdup(tenant->id));
    if (stored != NULL && !text_equal(settings_given(stored->settings, "programmes"),
                                      settings_given(tenant->settings, "programmes")))
        g_ptr_array_add(adding->remapped, g_strdup(tenant->id));
    if (changes != NULL)
        text_notes_say(act, tenant);
}

static bool preview_file(Act *act, GError **error)
{
    if (act->plan == NULL && !tenant_file_read(&begin(act)->file, act->subject, error))
        return false;
    Adding *adding = act->plan;
    g_autoptr(GPtrArray) tenants = tenant_file_resolve(act->store, &adding->file, error);
    if (tenants == NULL)
        return false;
    act->tenant_ids = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(adding->added, 0);
    g_ptr_array_set_size(adding->remapped, 0);
    guint absent = g_hash_table_size(act->store->tenants);
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = tenants->pdata[i];
        absent -= catalogue_tenant(act->store, tenant->id, NULL) != NULL;
        preview_tenant(act, adding, tenant);
    }
    guint changed = act->tenant_ids->len - adding->added->len;
    /* An old sheet's empty cells would quietly undo what was set since it was saved. */
    bool asks = adding->file.is_sheet && changed > 0 && isatty(STDIN_FILENO);
    act_ask(act, asks ? "Make these changes?" : NULL);
    act_say(act, "%u to add, %u to change, %u unchanged, and %u not in the file and left alone.",
            adding->added->len, changed, tenants->len - act->tenant_ids->len, absent);
    act->is_idle = act->tenant_ids->len == 0;
    return true;
}

static bool prepare_file(Act *act, GError **error)
{
    Adding *adding = act->plan;
    const char *folder = act_text(act, "agent-configs");
    if (adding->added->len == 0)
        return true;
    if (folder == NULL)
        return fail(error, ERROR_USAGE,
                    "new tenants need --agent-configs, a folder for their files");
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, ERROR_DENIED, "cannot create %s: %s", folder, g_strerror(errno));
    adding->logins = logins_open(act->store, error);
    for (guint i = 0; adding->logins != NULL && i < adding->added->len; i++) {
        progress_show("Checking names on the broker", i, adding->added->len);
        if (!logins_check_free(adding->logins, adding->added->pdata[i], error))
            return false;
    }
    progress_end();
    return adding->logins != NULL;
}

/* The file is resolved again under the lock, so that another operator's change is not undone. */
static bool save_file(Act *act, GError **error)
{
    g_autoptr(GPtrArray) tenants =
        tenant_file_resolve(act->store, &((Adding *)act->plan)->file, error);
    /* The preview's ids are in the file's order. */
    for (guint i = 0, next = 0; tenants != NULL && i < tenants->len && next < act->tenant_ids->len;
         i++) {
        Tenant *tenant = tenants->pdata[i];
        if (!text_equal(tenant->id, act->tenant_ids->pdata[next]))
            continue;
        next++;
        if (tenant->credentials.password == NULL)
            tenant_issue_credentials(tenant);
        if (!tenant_save(act, tenant, error))
            return false;
    }
    return tenants != NULL;
}

static bool provision_file(Act *act, GError **error)
{
    const Adding *adding = act->plan;
    const char *folder = act_text(act, "agent-configs");
    for (guint i = 0; i < adding->added->len; i++) {
        const char *id = adding->added->pdata[i];
        const Tenant *tenant = catalogue_tenant(act->store, id, error);
        g_autofree char *path = g_strdup_printf("%s/%s.ini", folder, id);
        progress_show("Tenants added", i, adding->added->len);
        if (tenant == NULL || !logins_provision(adding->logins, tenant, path, error))
            return false;
    }
    progress_end();
    if (!act_replan(act, NULL, error))
        return false;
    for (guint i = 0; i < adding->remapped->len; i++)
        if (!programme_notes_say(act, adding->remapped->pdata[i], error))
            return false;
    if (adding->added->len > 0)
        act_say(act, "Done. The new sites' files are in %s.", folder);
    else
        act_say(act, "Done.");
    return true;
}

const Action TENANT_ADDING_ACTIONS[] = {
    {"tenant add", ROLE_OPERATOR, SCOPE_ANY, CHANGES_TENANTS,
     .summary = "Store a clinic, create its login on the broker, and write its agent's config.",
     .example = "tenant add hospital-nairobi --name \"Nairobi Hospital\" --timezone Africa/Nairobi "
                "--region KE --provider sms --agent-config hospital-nairobi.ini",
     PARAMETERS({"id", "ID", SUBJECT | NEEDED, "The clinic"},
                {"agent-config", "FILE", COMMAND_ONLY, "Where to write the file for the site"}),
     .settings = TENANT_SETTINGS, .prepare = prepare_one, .run = save_one, .finish = provision_one},
    {"tenant apply", ROLE_OPERATOR, SCOPE_ANY, CHANGES_TENANTS,
     .summary = "Add and change clinics from a CSV or INI file. It removes none.\n"
                "CSV has a header with id and the flags of `tenant add`. INI has those keys under\n"
                "an [id], or under [defaults]. It is safe to repeat or to interrupt.",
     .example = "tenant apply tenants.csv --agent-configs configs",
     PARAMETERS(
         {"file", "FILE", SUBJECT | COMMAND_ONLY, NULL},
         {"agent-configs", "FOLDER", COMMAND_ONLY, "Where to write ID.ini for each new tenant"}),
     .preview = preview_file, .prepare = prepare_file, .run = save_file, .finish = provision_file},
    {0},
};
