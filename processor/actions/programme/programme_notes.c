#include "processor/actions/programme/programme_notes.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/actions/message/text_notes.h"
#include "processor/cli/centre.h"
#include "processor/store/access/people.h"
#include "processor/store/access/tokens.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/programme/service_list.h"

static bool covers_any(const Store *store, const Access *access, const GPtrArray *tenant_ids)
{
    for (guint i = 0; i < tenant_ids->len; i++) {
        const Tenant *tenant = catalogue_any_tenant(store, tenant_ids->pdata[i], NULL);
        if (tenant != NULL && access_covers(access, tenant))
            return true;
    }
    return false;
}

static bool print_people(Store *store, const Programme *programme, const GPtrArray *tenant_ids,
                         GError **error)
{
    g_autoptr(GPtrArray) people = people_read(store, error);
    int shown = 0;
    for (guint i = 0; people != NULL && i < people->len; i++) {
        const Access *access = ((const Person *)people->pdata[i])->access;
        if (access->role == ROLE_OPERATOR || text_list_has(access->programmes, programme->name) ||
            !covers_any(store, access, tenant_ids))
            continue;
        if (shown++ == 0)
            listing_say("The patients of %s are hidden from these people, until `people set NAME "
                        "--programmes %s`:",
                        programme->name, programme->name);
        listing_say("  %s", access->name);
    }
    return people != NULL;
}

bool programme_notes_print_tokens(Store *store, const Programme *programme,
                                  const GPtrArray *tenant_ids, GError **error)
{
    if (!programme->is_private)
        return true;
    g_autoptr(GPtrArray) tokens =
        tokens_without_programme(store, tenant_ids, programme->name, error);
    if (tokens == NULL || !print_people(store, programme, tenant_ids, error))
        return false;
    if (tokens->len == 0)
        return true;
    listing_say("%s is private. Its patients are hidden from these tokens, until `token set NAME "
                "--programmes %s`:",
                programme->name, programme->name);
    for (guint i = 0; i < tokens->len; i++)
        listing_say("  %s", (char *)tokens->pdata[i]);
    return true;
}

bool programme_notes_print(Store *store, const char *tenant_id, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, tenant_id, error);
    if (tenant == NULL)
        return false;
    g_autoptr(GPtrArray) ids = text_split_list(tenant->id);
    for (guint i = 0; i < tenant->programmes->len; i++) {
        const Programme *programme =
            g_array_index(tenant->programmes, TenantProgramme, i).programme;
        text_notes_print_in(store, tenant, programme);
        if (!programme_notes_print_tokens(store, programme, ids, error))
            return false;
    }
    return service_list_warnings(store, tenant, centre_say_warning, NULL, error);
}
