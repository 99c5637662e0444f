#include "processor/store/tenant/revisions.h"

#include "common/base/text.h"
#include "processor/store/tenant/catalogue.h"

bool revisions_lock(Store *store, const GPtrArray *tenant_ids, GError **error)
{
    int64_t found = 0;
    for (guint i = 0; i < tenant_ids->len; i++)
        g_hash_table_add(store->looked_up, g_strdup(tenant_ids->pdata[i]));
    return tenant_ids->len == 0 ||
           sql_query_int(store->sql,
                         "SELECT count(*) FROM tenant FORCE INDEX (PRIMARY) WHERE id IN (?)"
                         " FOR UPDATE",
                         VALUES(as_texts(tenant_ids)), &found, error);
}

bool revisions_catch_up(Store *store, GError **error)
{
    int64_t latest = store->tenant_revision;
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(SqlRows) rows =
        sql_query(store->sql, "SELECT tenant_id, revision FROM tenant_revision WHERE revision > ?",
                  VALUES(as_int(latest)), error);
    while (rows != NULL && sql_next(rows)) {
        g_ptr_array_add(ids, g_strdup(sql_take_text(rows)));
        int64_t revision = sql_take_int(rows);
        latest = MAX(latest, revision);
    }
    if (rows == NULL || (ids->len > 0 && !catalogue_load_tenants(store, ids, error)))
        return false;
    store->tenant_revision = latest;
    return true;
}

/* The latest number stays locked until the commit, so changes commit in the order of theirs. */
static bool advance(Store *store, const GPtrArray *changed, GError **error)
{
    int64_t latest = 0;
    if (!sql_query_int(store->sql,
                       "SELECT revision FROM tenant_revision WHERE tenant_id = '' FOR UPDATE", NULL,
                       &latest, error))
        return false;
    g_autoptr(SqlBatch) rows =
        sql_upsert_new(store->sql, "tenant_revision", "tenant_id", "revision");
    sql_batch_add(rows, VALUES(as_text(""), as_int(latest + 1)));
    for (guint i = 0; i < changed->len; i++)
        sql_batch_add(rows, VALUES(as_text(changed->pdata[i]), as_int(latest + 1)));
    return sql_batch_finish(rows, error);
}

bool revisions_settle(Store *store, const GPtrArray *changed, GError **error)
{
    int64_t newest = 0;
    g_autoptr(GPtrArray) ids = text_sorted_keys(store->looked_up);
    g_autofree char *query = g_strconcat(
        "SELECT max(revision) FROM tenant_revision FORCE INDEX (PRIMARY) WHERE tenant_id IN (?) ",
        changed != NULL ? "FOR UPDATE" : "LOCK IN SHARE MODE", NULL);
    if (ids->len > 0 && !sql_query_int(store->sql, query, VALUES(as_texts(ids)), &newest, error))
        return false;
    if (newest > store->tenant_revision)
        return fail(error, ERROR_CONFLICT, "a tenant's settings changed meanwhile; try again");
    return changed == NULL || advance(store, changed, error);
}

bool revisions_settle_centre(Store *store, GError **error)
{
    return sql_run(store->sql, "UPDATE clinicwire SET revision = revision + 1", NULL, error) &&
           sql_run(store->sql,
                   "INSERT IGNORE INTO tenant_revision (tenant_id) SELECT id FROM tenant", NULL,
                   error);
}
