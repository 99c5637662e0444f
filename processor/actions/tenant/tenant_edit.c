#include "processor/actions/tenant/tenant_edit.h"

#include "processor/rules/tenant/pauses.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/attendance/change_ladders.h"
#include "processor/views/tenant/selection.h"

Tenant *tenant_edited(Act *act, const char *id, TenantEdit *edit, GError **error)
{
    const Tenant *stored = catalogue_any_tenant(act->store, id, error);
    if (stored == NULL)
        return NULL;
    g_autoptr(Tenant) tenant = tenant_copy(stored);
    if (tenant->credentials.password == NULL)
        tenant_issue_credentials(tenant);
    if (edit(act, tenant, error) && tenant_check(tenant, error) &&
        catalogue_check_names(act->store, tenant, error))
        return g_steal_pointer(&tenant);
    if (selection_is_bulk(act->args))
        g_prefix_error(error, "nothing was changed, because of %s: ", id);
    return NULL;
}

char *tenant_describe_changes(const Store *store, const Tenant *tenant)
{
    const Tenant *stored = catalogue_any_tenant(store, tenant->id, NULL);
    return settings_describe_changes(stored != NULL ? stored->settings : NULL, tenant->settings);
}

bool tenant_save(Act *act, const Tenant *tenant, GError **error)
{
    Store *store = act->store;
    g_autofree char *changes = tenant_describe_changes(store, tenant);
    act_audit(act, tenant->id, changes);
    return catalogue_save_tenant(store, tenant, error) &&
           change_ladders_of(store, catalogue_any_tenant(store, tenant->id, NULL), tenant, error);
}

bool tenant_edit_each(Act *act, TenantEdit *edit, GError **error)
{
    act->is_idle = true;
    for (guint i = 0; i < act->tenant_ids->len; i++) {
        g_autoptr(Tenant) tenant = tenant_edited(act, act->tenant_ids->pdata[i], edit, error);
        if (tenant == NULL)
            return false;
        g_autofree char *changes = tenant_describe_changes(act->store, tenant);
        if (changes == NULL && catalogue_set_aside(act->store, tenant->id) == NULL)
            continue;
        act->is_idle = false;
        if (!tenant_save(act, tenant, error))
            return false;
    }
    json_put(act->answer, "changed", as_bool(!act->is_idle));
    return true;
}

bool tenant_read_day(const Act *act, const Tenant *tenant, Instant *day, GError **error)
{
    if (calendar_parse_coming_date(act_text(act, "on"), tenant->zone, instant_now(), day, error))
        return true;
    error_reclass(error, ERROR_USAGE);
    return args_blame(act->args, "on", error);
}

bool tenant_close_day(Act *act, Tenant *tenant, GError **error)
{
    Instant day = NEVER;
    return tenant_read_day(act, tenant, &day, error) &&
           pauses_close_day(tenant, day, instant_now(), error);
}
