#include "processor/views/tenant/selection.h"

#include "common/base/text.h"
#include "processor/store/tenant/catalogue.h"

static bool is_in_any(const Tenant *tenant, const GPtrArray *groups)
{
    for (guint i = 0; i < groups->len; i++)
        if (text_list_has(tenant->groups, groups->pdata[i]))
            return true;
    return false;
}

bool selection_is_bulk(const Args *args)
{
    return args_flag(args, "group") != NULL || args_switch(args, "all");
}

bool selection_read(Selection *selection, const Store *store, const Args *args, const char *id,
                    GError **error)
{
    bool by_group = args_flag(args, "group") != NULL;
    if ((id != NULL) + by_group + args_switch(args, "all") > 1)
        return fail(error, ERROR_USAGE, "give only one of a tenant, --group and --all");
    *selection = (Selection){g_ptr_array_new_with_free_func(g_free), id != NULL || by_group};
    if (id != NULL) {
        g_ptr_array_add(selection->ids, g_strdup(id));
        return true;
    }

    g_autofree char *given = g_strjoinv(",", (char **)args_flag_values(args, "group"));
    g_autofree char *valid = g_utf8_make_valid(given, -1);
    g_autoptr(GPtrArray) groups = text_split_list(valid);
    if (by_group && groups->len == 0)
        return fail(error, ERROR_USAGE, "--group needs a name");
    g_autoptr(GPtrArray) ids = catalogue_all_ids(store);
    for (guint i = 0; i < groups->len; i++)
        if (!catalogue_check_group(store, groups->pdata[i], error))
            return false;
    for (guint i = 0; i < ids->len; i++)
        if (!by_group || is_in_any(catalogue_any_tenant(store, ids->pdata[i], NULL), groups))
            g_ptr_array_add(selection->ids, g_strdup(ids->pdata[i]));
    return true;
}

bool selection_has(const Selection *selection, const char *tenant_id)
{
    return !selection->is_narrowed ||
           g_ptr_array_find_with_equal_func(selection->ids, tenant_id, g_str_equal, NULL);
}

void selection_clear(Selection *selection)
{
    g_clear_pointer(&selection->ids, g_ptr_array_unref);
}
