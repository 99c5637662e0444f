#include "processor/actions/tenant/tenant_edit.h"

#include "processor/rules/tenant/pauses.h"
#include "processor/store/access/audit.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/attendance/change_ladders.h"

char *tenant_describe_changes(const Store *store, const Tenant *tenant)
{
    const Tenant *stored = catalogue_any_tenant(store, tenant->id, NULL);
    return settings_describe_changes(stored != NULL ? stored->settings : NULL, tenant->settings);
}

bool tenant_save_audited(Store *store, const Tenant *tenant, const char *action, GError **error)
{
    g_autofree char *changes = tenant_describe_changes(store, tenant);
    return catalogue_save_tenant(store, tenant, error) &&
           change_ladders_of(store, catalogue_any_tenant(store, tenant->id, NULL), tenant, error) &&
           audit_add(store, action, tenant->id, changes, error);
}

static Tenant *copy_of(const Store *store, const char *id, GError **error)
{
    const Tenant *stored = catalogue_tenant(store, id, error);
    return stored != NULL ? tenant_copy(stored) : NULL;
}

bool change_tenant_paused(Store *store, const char *id, bool paused, GError **error)
{
    g_autoptr(Tenant) tenant = copy_of(store, id, error);
    return tenant != NULL &&
           settings_set(tenant->settings, "paused", paused ? "yes" : NULL, error) &&
           tenant_save_audited(store, tenant, paused ? "tenant pause" : "tenant resume", error);
}

bool change_tenant_day(Store *store, const char *id, Instant day, bool closed, GError **error)
{
    g_autoptr(Tenant) tenant = copy_of(store, id, error);
    TimeText date = day_format(day);
    return tenant != NULL &&
           (closed ? pauses_add(tenant, date.text, date.text, instant_now(), error)
                   : pauses_open_day(tenant, day, instant_now(), error)) &&
           tenant_save_audited(store, tenant, closed ? "tenant pause" : "tenant resume", error);
}
