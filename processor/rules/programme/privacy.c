#include "processor/rules/programme/privacy.h"

#include "common/base/text.h"

const char *privacy_filing(Placement placement)
{
    return placement.awaits_mapping ? AWAITING_MAPPING : programme_name(placement.programme);
}

GPtrArray *privacy_hidden_filings(const Tenant *tenant, const char *given)
{
    GPtrArray *hidden = g_ptr_array_new();
    for (guint i = 0; i < tenant->programmes->len; i++) {
        const Programme *programme =
            g_array_index(tenant->programmes, TenantProgramme, i).programme;
        if (programme->is_private && !text_list_has(given, programme->name))
            g_ptr_array_add(hidden, programme->name);
    }
    /* A service that waits may turn out to be in any of them. */
    if (hidden->len > 0)
        g_ptr_array_add(hidden, (char *)AWAITING_MAPPING);
    return hidden;
}

bool privacy_applies(const Tenant *tenant, Placement placement)
{
    return privacy_hides_filing(tenant, privacy_filing(placement));
}

bool privacy_hides_filing(const Tenant *tenant, const char *filing)
{
    g_autoptr(GPtrArray) hidden = privacy_hidden_filings(tenant, NULL);
    return filing != NULL && g_ptr_array_find_with_equal_func(hidden, filing, g_str_equal, NULL);
}
