#include "processor/store/access/hidden.h"

#include "processor/rules/programme/privacy.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/programme/services.h"
#include "processor/store/tenant/catalogue.h"

#include <inttypes.h>

Hidden *hidden_new(const Store *store, const Tenant *tenant, const char *given)
{
    g_autoptr(GPtrArray) filings = privacy_hidden_filings(tenant, given);
    if (filings->len == 0)
        return NULL;
    Hidden *hidden = g_new(Hidden, 1);
    *hidden = (Hidden){g_ptr_array_new_with_free_func(g_free), as_text(tenant->id)};
    for (guint i = 0; i < filings->len; i++)
        g_ptr_array_add(hidden->programme_keys,
                        g_strdup_printf("%" PRId64, lookup_key_of_programme(store, tenant->id,
                                                                            filings->pdata[i])));
    return hidden;
}

void hidden_free(Hidden *hidden)
{
    if (hidden == NULL)
        return;
    g_ptr_array_unref(hidden->programme_keys);
    g_free(hidden);
}

/* An erased visit no longer says which programme it was in, so it may have been in any. */
void hidden_filter_appointments(Sql *sql, GString *query, const Hidden *hidden)
{
    if (hidden != NULL)
        sql_append(sql, query,
                   " AND keeping = ? AND NOT forgotten AND COALESCE(programme_key, 0) NOT IN (?)",
                   VALUES(as_int(RETAIN_ALL), as_texts(hidden->programme_keys)));
}

void hidden_filter_messages(Sql *sql, GString *query, const Hidden *hidden)
{
    if (hidden == NULL)
        return;
    g_string_append(query, " AND (SELECT 1 FROM appointment WHERE id = m.appointment_id");
    hidden_filter_appointments(sql, query, hidden);
    g_string_append(query, ")");
}

bool hidden_has_programme(const Hidden *hidden, int64_t programme_key)
{
    g_autofree char *key = g_strdup_printf("%" PRId64, programme_key);
    return hidden != NULL &&
           g_ptr_array_find_with_equal_func(hidden->programme_keys, key, g_str_equal, NULL);
}

GPtrArray *hidden_open_services(Store *store, const Hidden *hidden, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, hidden->tenant_id.text, error);
    g_autoptr(GPtrArray) seen = tenant != NULL ? services_read(store, tenant->id, error) : NULL;
    if (seen == NULL)
        return NULL;
    g_autoptr(Service) unnamed = service_new(NULL, NULL, false);
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i <= seen->len; i++) {
        const Service *service = i < seen->len ? seen->pdata[i] : unnamed;
        int64_t key = services_key(store, tenant->id, service->uuid, service->name);
        const char *filing = privacy_filing(service_place(service, tenant, seen));
        if (!hidden_has_programme(hidden, lookup_key_of_programme(store, tenant->id, filing)))
            g_ptr_array_add(keys, g_strdup_printf("%" PRId64, key));
    }
    return keys;
}

GPtrArray *hidden_open_for_opt_outs(Store *store, const Hidden *hidden, GError **error)
{
    GPtrArray *keys = hidden_open_services(store, hidden, error);
    if (keys != NULL)
        lookup_keys_add(keys, SERVICE_OF_STRANGER);
    return keys;
}
