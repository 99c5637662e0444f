#include "processor/store/access/hidden.h"

#include "processor/rules/programme/privacy.h"
#include "processor/store/database/lookup_key.h"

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

void hidden_filter_appointments(Sql *sql, GString *query, const Hidden *hidden)
{
    if (hidden != NULL)
        sql_append(sql, query, " AND NOT " IS_HIDDEN, VALUES(as_texts(hidden->programme_keys)));
}

static void append_about_phone(Sql *sql, GString *query, const char *part, const Hidden *hidden)
{
    Value keys = as_texts(hidden->programme_keys);
    sql_append(sql, query, part, VALUES(hidden->tenant_id, keys, hidden->tenant_id, keys));
}

/* One that names no visit may be about any of its phone's. */
void hidden_filter_replies(Sql *sql, GString *query, const Hidden *hidden)
{
    if (hidden == NULL)
        return;
    sql_append(
        sql, query,
        " AND NOT EXISTS (SELECT 1 FROM appointment h WHERE h.id = r.appointment_id AND " IS_HIDDEN
        ")",
        VALUES(as_texts(hidden->programme_keys)));
    append_about_phone(
        sql, query,
        " AND (r.appointment_id IS NOT NULL OR NOT " HAS_VISIT("r.phone_key", IS_HIDDEN) ")",
        hidden);
}

/* An opt-out is shown if its phone has a visible visit. Hiding it would reveal a private one. */
void hidden_filter_opt_outs(Sql *sql, GString *query, const Hidden *hidden)
{
    if (hidden == NULL)
        return;
    append_about_phone(sql, query, " AND (NOT " HAS_VISIT("o.phone_key", IS_HIDDEN), hidden);
    append_about_phone(sql, query, " OR " HAS_VISIT("o.phone_key", "NOT " IS_HIDDEN) ")", hidden);
}
