#include "processor/store/rejected.h"

#include "common/base/text.h"

#define ID_LENGTH 16

SqlBatch *rejected_rows_new(Store *store)
{
    return sql_upsert_new(store->sql, "rejected",
                          "id, tenant_id, routing_key, received_at, sealed_body", "reason");
}

void rejected_rows_add(SqlBatch *rows, Store *store, const Arrival *arrival, const Route *route,
                       const char *reason)
{
    /* A site with the wrong key would otherwise add a row with every heartbeat. */
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    GBytes *identity = text_alike(route->event, ROUTING_HEARTBEAT) ? nothing : arrival->body;
    Id id = digest_id(vault_hash(&store->vault, "rejected", arrival->routing_key, identity));
    id.text[ID_LENGTH] = '\0';
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "body", id.text, arrival->body);
    const char *tenant_id = route->tenant[0] != '\0' ? route->tenant : NULL;
    sql_batch_add(rows, VALUES(as_text(id.text), as_text(tenant_id), as_text(arrival->routing_key),
                               as_time(arrival->arrived), as_bytes(sealed), as_text(reason)));
    STORE_LOG(store, "warning", "event.rejected", {"id", as_text(id.text)},
              {"tenant", as_text(tenant_id)}, {"reason", as_text(reason)});
}

bool rejected_list(Store *store, RejectedFilter filter, RejectedVisitor *visit, void *context,
                   GError **error)
{
    g_autoptr(GString) query = g_string_new(
        "SELECT id, tenant_id, routing_key, reason, received_at FROM rejected WHERE 1");
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(filter.tenant_id));
    sql_append_given(store->sql, query, " AND id = ?", as_text(filter.id));
    g_string_append(query, " ORDER BY received_at");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(filter.limit));
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        Rejected rejected = {.id = sql_take_text(rows)};
        rejected.tenant_id = sql_take_text(rows);
        rejected.routing_key = sql_take_text(rows);
        rejected.reason = sql_take_text(rows);
        rejected.received_at = sql_take_int(rows);
        visit(&rejected, context);
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

static void collect_id(const Rejected *rejected, void *ids)
{
    g_ptr_array_add(ids, g_strdup(rejected->id));
}

GPtrArray *rejected_ids(Store *store, RejectedFilter filter, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    return rejected_list(store, filter, collect_id, ids, error) ? g_steal_pointer(&ids) : NULL;
}

GPtrArray *rejected_read(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT id, sealed_body, routing_key, received_at FROM rejected WHERE id IN (?)"
                  " ORDER BY received_at",
                  VALUES(as_texts(ids)), error);
    if (rows == NULL)
        return NULL;
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func((GDestroyNotify)arrival_free);
    while (sql_next(rows)) {
        const char *id = sql_take_text(rows);
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(GBytes) body = vault_open(&store->vault, "body", id, sealed, error);
        if (body == NULL)
            return NULL;
        const char *routing_key = sql_take_text(rows);
        g_ptr_array_add(arrivals, arrival_new(routing_key, body, sql_take_int(rows)));
    }
    return g_steal_pointer(&arrivals);
}

bool rejected_remove(Store *store, const GPtrArray *ids, GError **error)
{
    return sql_run(store->sql, "DELETE FROM rejected WHERE id IN (?)", VALUES(as_texts(ids)),
                   error);
}
