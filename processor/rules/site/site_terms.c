#include "processor/rules/site/site_terms.h"

#include "common/base/text.h"

static GHashTable *type_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_types(GHashTable *set, const Programme *programme)
{
    g_autoptr(GPtrArray) types = text_split_list(programme->encounters);
    for (guint i = 0; i < types->len; i++)
        g_hash_table_add(set, g_strdup(types->pdata[i]));
}

Terms site_terms(const Tenant *tenant, const Site *site)
{
    g_autoptr(GHashTable) set = type_set_new();
    for (guint i = 0; i < tenant->programmes->len; i++)
        add_types(set, g_array_index(tenant->programmes, TenantProgramme, i).programme);
    g_autoptr(GPtrArray) sorted = text_sorted_keys(set);
    Terms terms = {.is_new_site = !site->ran_older_release,
                   .missing_days = (tenant->keep_missing + DAY - 1) / DAY,
                   .encounter_types = g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < sorted->len; i++)
        g_ptr_array_add(terms.encounter_types, g_strdup(sorted->pdata[i]));
    return terms;
}

bool site_terms_check(const Tenant *tenant, GHashTable *programmes, const Programme *changed,
                      GError **error)
{
    g_autoptr(GHashTable) set = type_set_new();
    for (guint i = 0; i < tenant->mappings->len; i++) {
        const char *name = ((const Mapping *)tenant->mappings->pdata[i])->programme;
        const Programme *programme = text_equal(name, programme_name(changed))
                                         ? changed
                                         : g_hash_table_lookup(programmes, name);
        if (programme != NULL)
            add_types(set, programme);
    }
    return g_hash_table_size(set) <= ENCOUNTER_TYPE_LIMIT ||
           fail(error, ERROR_USAGE,
                "the programmes of %s would name %u encounter types, and a site can look for at "
                "most %d; name fewer with `programme set NAME --encounters`",
                tenant->id, g_hash_table_size(set), ENCOUNTER_TYPE_LIMIT);
}
