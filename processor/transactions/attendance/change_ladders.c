#include "processor/transactions/attendance/change_ladders.h"

#include "common/base/text.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"

#include <inttypes.h>

static bool check_watch(const Site *site, const char *tenant_id, const Steps *steps, GError **error)
{
    int64_t days = site->last.watch_days > 0 ? site->last.watch_days : USUAL_WATCH_DAYS;
    Duration last = steps->count > 0 ? steps->after_start[steps->count - 1] : 0;
    return last <= days * DAY ||
           fail(error, ERROR_USAGE,
                "follow_up: %s is beyond the %" PRId64 " days for which %s is watched for a visit; "
                "shorten it, or first raise watch_days in the site's agent",
                duration_format(last).text, days, tenant_id);
}

bool change_ladders(Store *store, const GPtrArray *tenant_ids, const Steps *steps, GError **error)
{
    if (tenant_ids->len == 0)
        return true;
    g_autoptr(GHashTable) sites = sites_read(store, tenant_ids, error);
    for (guint i = 0; sites != NULL && i < tenant_ids->len; i++)
        if (!check_watch(sites_find(sites, tenant_ids->pdata[i]), tenant_ids->pdata[i], steps,
                         error))
            return false;
    return sites != NULL && catalogue_note_new_ladders(store, tenant_ids, error);
}

static bool differs(const Tenant *stored, const Tenant *tenant, const char *key)
{
    return !text_equal(stored != NULL ? settings_given(stored->settings, key) : NULL,
                       settings_given(tenant->settings, key));
}

bool change_ladders_of(Store *store, const Tenant *stored, const Tenant *tenant, GError **error)
{
    if (!differs(stored, tenant, "follow_up") && !differs(stored, tenant, "programmes"))
        return true;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, tenant->id);
    for (guint i = 0; i < tenant->mappings->len; i++) {
        const Programme *programme =
            programmes_find(store, ((const Mapping *)tenant->mappings->pdata[i])->programme, NULL);
        if (programme != NULL && programme->rules.follow_up.count > 0 &&
            !change_ladders(store, ids, &programme->rules.follow_up, error))
            return false;
    }
    return change_ladders(store, ids, &tenant->rules.follow_up, error);
}
