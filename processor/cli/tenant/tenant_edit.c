#include "processor/cli/tenant/tenant_edit.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/plan/replan.h"
#include "processor/views/tenant/selection.h"

static Tenant *edited_copy(const Store *store, const Args *args, const char *id, TenantEdit *edit,
                           GError **error)
{
    const Tenant *stored = catalogue_any_tenant(store, id, error);
    if (stored == NULL)
        return NULL;
    g_autoptr(Tenant) tenant = tenant_copy(stored);
    if (tenant->credentials.password == NULL)
        tenant_issue_credentials(tenant);
    if (edit(tenant, args, error) && tenant_check(tenant, error) &&
        catalogue_check_names(store, tenant, error))
        return g_steal_pointer(&tenant);
    if (selection_is_bulk(args))
        g_prefix_error(error, "nothing was changed, because of %s: ", id);
    return NULL;
}

static bool edit_and_save(Store *store, const Args *args, const GPtrArray *ids, const char *action,
                          TenantEdit *edit, GError **error)
{
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Tenant) tenant = edited_copy(store, args, ids->pdata[i], edit, error);
        if (tenant == NULL || !tenant_save_audited(store, tenant, action, error))
            return false;
    }
    return true;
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

bool tenant_edit_each(const Centre *centre, const GPtrArray *ids, const char *action,
                      TenantEdit *edit, GError **error)
{
    if (!STORE_RECONFIGURE_TENANTS(centre->store, ids, error, edit_and_save, centre->args, ids,
                                   action, edit))
        return false;
    for (guint i = 0; i < ids->len; i++)
        if (!tenant_finish_replanning(centre->store, ids->pdata[i], error))
            return false;
    return true;
}

bool tenant_edit(const Centre *centre, const char *action, TenantEdit *edit, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, (char *)args_at(centre->args, 0));
    return tenant_edit_each(centre, ids, action, edit, error);
}

GPtrArray *tenant_edit_dry_run(const Centre *centre, const GPtrArray *ids, TenantEdit *edit,
                               GError **error)
{
    g_autoptr(GPtrArray) suited = g_ptr_array_new();
    guint changed = 0;
    for (guint i = 0; i < ids->len; i++) {
        char *id = ids->pdata[i];
        const Tenant *stored = catalogue_tenant(centre->store, id, NULL);
        if (selection_is_bulk(centre->args) && (stored == NULL || stored->removing)) {
            listing_say("skip    %s (%s)", id, stored == NULL ? "set aside" : "half removed");
            continue;
        }
        g_autoptr(Tenant) tenant = edited_copy(centre->store, centre->args, id, edit, error);
        if (tenant == NULL)
            return NULL;
        g_autofree char *changes = tenant_describe_changes(centre->store, tenant);
        if (changes != NULL)
            listing_say("change  %s (%s)", id, changes);
        changed += changes != NULL;
        g_ptr_array_add(suited, id);
    }
    listing_say("%u to change, %u unchanged, and %u skipped.", changed, suited->len - changed,
                ids->len - suited->len);
    return g_steal_pointer(&suited);
}
