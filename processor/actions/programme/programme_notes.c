#include "processor/actions/programme/programme_notes.h"

#include "common/base/text.h"
#include "processor/actions/message/text_notes.h"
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

static void add_names(GPtrArray *lines, const GPtrArray *names, char *heading)
{
    if (names->len > 0)
        g_ptr_array_add(lines, g_strdup(heading));
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(lines, g_strconcat("  ", names->pdata[i], NULL));
    g_free(heading);
}

GPtrArray *programme_notes_on_access(Store *store, const Programme *programme,
                                     const GPtrArray *tenant_ids, GError **error)
{
    const char *name = programme->name;
    if (!programme->is_private)
        return g_ptr_array_new();
    g_autoptr(GPtrArray) tokens = tokens_without_programme(store, tenant_ids, name, error);
    g_autoptr(GPtrArray) people = tokens != NULL ? people_read(store, error) : NULL;
    if (people == NULL)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < people->len; i++) {
        const Access *access = ((const Person *)people->pdata[i])->access;
        if (access->role != ROLE_OPERATOR && !text_list_has(access->programmes, name) &&
            covers_any(store, access, tenant_ids))
            g_ptr_array_add(names, access->name);
    }
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    add_names(lines, names,
              g_strdup_printf("The patients of %s are hidden from these people, until `people set "
                              "NAME --programmes %s`:",
                              name, name));
    add_names(lines, tokens,
              g_strdup_printf("%s is private. Its patients are hidden from these tokens, until "
                              "`token set NAME --programmes %s`:",
                              name, name));
    return lines;
}

bool programme_notes_say_access(Act *act, const Programme *programme, const GPtrArray *tenant_ids,
                                GError **error)
{
    g_autoptr(GPtrArray) lines =
        programme_notes_on_access(act->store, programme, tenant_ids, error);
    for (guint i = 0; lines != NULL && i < lines->len; i++)
        act_say(act, "%s", (char *)lines->pdata[i]);
    return lines != NULL;
}

static void say_warning(const SetupWarning *warning, void *act)
{
    act_say(act, "Warning:   %s", warning->words);
}

bool programme_notes_say(Act *act, const char *tenant_id, GError **error)
{
    const Tenant *tenant = catalogue_tenant(act->store, tenant_id, error);
    if (tenant == NULL)
        return false;
    g_autoptr(GPtrArray) ids = text_split_list(tenant->id);
    for (guint i = 0; i < tenant->programmes->len; i++) {
        const Programme *programme =
            g_array_index(tenant->programmes, TenantProgramme, i).programme;
        text_notes_say_in(act, tenant, programme);
        if (!programme_notes_say_access(act, programme, ids, error))
            return false;
    }
    return service_list_warnings(act->store, tenant, say_warning, act, error);
}
