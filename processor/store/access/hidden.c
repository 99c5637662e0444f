#include "processor/store/access/hidden.h"

#include "processor/rules/programme/privacy.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/programme/services.h"
#include "processor/store/tenant/catalogue.h"

#include <inttypes.h>

#define IS_HIDDEN "COALESCE(programme_key, 0) IN (?)"
#define VISIT_BY(column, phone)                                                         \
    "EXISTS (SELECT 1 FROM appointment h" BY_EITHER_PHONE "WHERE h." column " = " phone \
    " AND h.tenant_id = ? AND "
#define HAS_VISIT(phone, condition)                                                        \
    "(" VISIT_BY("phone_key", phone) condition ") OR " VISIT_BY("second_phone_key", phone) \
        condition "))"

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
        sql_append(sql, query, " AND keeping = ? AND NOT forgotten AND NOT " IS_HIDDEN,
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

static void append_about_phone(Sql *sql, GString *query, const char *part, const Hidden *hidden)
{
    Value keys = as_texts(hidden->programme_keys);
    sql_append(sql, query, part, VALUES(hidden->tenant_id, keys, hidden->tenant_id, keys));
}

/* An opt-out is shown if its phone has a visible visit. Hiding it would reveal a private one. */
void hidden_filter_opt_outs(Sql *sql, GString *query, const Hidden *hidden)
{
    if (hidden == NULL)
        return;
    append_about_phone(sql, query, " AND (NOT " HAS_VISIT("o.phone_key", IS_HIDDEN), hidden);
    append_about_phone(sql, query, " OR " HAS_VISIT("o.phone_key", "NOT " IS_HIDDEN) ")", hidden);
}

static bool hides(const Store *store, const Hidden *hidden, Placement placement)
{
    g_autofree char *key =
        g_strdup_printf("%" PRId64, lookup_key_of_programme(store, hidden->tenant_id.text,
                                                            privacy_filing(placement)));
    return g_ptr_array_find_with_equal_func(hidden->programme_keys, key, g_str_equal, NULL);
}

GPtrArray *hidden_open_services(Store *store, const Hidden *hidden, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, hidden->tenant_id.text, error);
    g_autoptr(GPtrArray) seen = tenant != NULL ? services_read(store, tenant->id, error) : NULL;
    if (seen == NULL)
        return NULL;
    g_autoptr(Service) unnamed = service_new(NULL, NULL, false);
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    lookup_keys_add(keys, SERVICE_OF_STRANGER);
    for (guint i = 0; i <= seen->len; i++) {
        const Service *service = i < seen->len ? seen->pdata[i] : unnamed;
        int64_t key = services_key(store, tenant->id, service->uuid, service->name);
        if (!hides(store, hidden, service_place(service, tenant, seen)))
            g_ptr_array_add(keys, g_strdup_printf("%" PRId64, key));
    }
    return keys;
}
