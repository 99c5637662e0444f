#include "processor/cli/tenant_edit.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/store/audit.h"
#include "processor/store/catalogue.h"
#include "processor/transactions/replan.h"

static const char *shown_or_unset(const Tenant *tenant, const Setting *setting)
{
    const char *shown = settings_shown(tenant->settings, setting);
    return shown != NULL ? shown : "(unset)";
}

char *tenant_describe_changes(const Store *store, const Tenant *tenant)
{
    const Tenant *stored = catalogue_any_tenant(store, tenant->id, NULL);
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free);
    for (const Setting *setting = TENANT_SETTINGS; setting->key != NULL; setting++) {
        const char *key = setting->key;
        const char *before = stored != NULL ? settings_given(stored->settings, key) : NULL;
        if (text_equal(before, settings_given(tenant->settings, key)))
            continue;
        const char *now = shown_or_unset(tenant, setting);
        if (stored == NULL)
            g_ptr_array_add(changes, g_strdup_printf("%s: %s", key, now));
        else
            g_ptr_array_add(changes, g_strdup_printf("%s: %s -> %s", key,
                                                     shown_or_unset(stored, setting), now));
    }
    return changes->len > 0 ? text_join(changes, "; ") : NULL;
}

bool tenant_save_audited(Store *store, const Tenant *tenant, const char *action, GError **error)
{
    g_autofree char *changes = tenant_describe_changes(store, tenant);
    return catalogue_save_tenant(store, tenant, error) &&
           audit_add(store, action, tenant->id, changes, error);
}

static bool edit_and_save(Store *store, const Invocation *call, const char *action,
                          TenantEdit *edit, GError **error)
{
    const Tenant *stored = catalogue_any_tenant(store, call_argument(call, 0), error);
    if (stored == NULL)
        return false;
    g_autoptr(Tenant) tenant = tenant_copy(stored);
    if (tenant->credentials.password == NULL)
        tenant_issue_credentials(tenant);
    return edit(tenant, call, error) && tenant_check(tenant, error) &&
           tenant_save_audited(store, tenant, action, error);
}

bool tenant_finish_replanning(Store *store, const char *tenant_id, GError **error)
{
    Progress progress = {0};
    int64_t done = 0;
    do {
        if (!STORE_TRANSACT(store, error, replan_batch, tenant_id, &progress))
            return fail_advising(error, "the change is saved, and the scheduler will apply it");
        done += progress.count;
        progress_show("Appointments planned again", done, 0);
    } while (progress.more);
    progress_end();
    return true;
}

bool tenant_edit(const Centre *centre, const char *action, TenantEdit *edit, GError **error)
{
    return STORE_RECONFIGURE(centre->store, error, edit_and_save, centre->call, action, edit) &&
           tenant_finish_replanning(centre->store, call_argument(centre->call, 0), error);
}
