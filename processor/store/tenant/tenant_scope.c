#include "processor/store/tenant/tenant_scope.h"

#include "processor/store/tenant/catalogue.h"

GPtrArray *tenant_scope(const Store *store, const char *tenant_id)
{
    if (tenant_id == NULL)
        return catalogue_all_ids(store);
    GPtrArray *ids = g_ptr_array_new();
    g_ptr_array_add(ids, (char *)tenant_id);
    return ids;
}
