#include "processor/store/site/rejected.h"

#include "processor/store/tenant/catalogue.h"

bool rejected_list(Store *store, RejectedFilter filter, RejectedVisitor *visit, void *context,
                   GError **error)
{
    g_autoptr(GString) query = g_string_new(
        "SELECT id, tenant_id, routing_key, reason, received_at, CASE WHEN " IS_CRITICAL_RESULT
        " THEN 'critical_result' WHEN routing_key LIKE 'clinical.%' THEN 'clinical'"
        " WHEN UPPER(routing_key) LIKE '%.HEARTBEAT' THEN 'heartbeat' ELSE 'appointment' END"
        " FROM rejected WHERE ");
    g_string_append(query, filter.critical_only ? IS_CRITICAL_RESULT : "1");
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(filter.tenant_id));
    sql_append_given(store->sql, query, " AND id = ?", as_text(filter.id));
    g_string_append(query, filter.newest_first ? " ORDER BY received_at DESC, id DESC"
                                               : " ORDER BY received_at, id");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(filter.limit));
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        Rejected rejected = {.id = sql_take_text(rows)};
        rejected.tenant_id = sql_take_text(rows);
        rejected.routing_key = sql_take_text(rows);
        rejected.reason = sql_take_text(rows);
        rejected.received_at = sql_take_int(rows);
        rejected.kind = sql_take_text(rows);
        visit(&rejected, context);
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

bool rejected_count(Store *store, const char *tenant_id, int64_t *count, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT count(*) FROM rejected");
    sql_append_given(store->sql, query, " WHERE tenant_id = ?", as_text(tenant_id));
    return sql_query_int(store->sql, query->str, NULL, count, error);
}

void rejected_give_row(const Rejected *rejected, void *sink)
{
    SINK_ROW(*(RowSink *)sink, REJECTED_FIELDS(rejected));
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

GPtrArray *rejected_lock_of_mended(Store *store, int64_t limit, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT id FROM rejected FORCE INDEX (awaiting) WHERE awaits_tenant = 1"
                           " AND" NOT_SET_ASIDE "ORDER BY tenant_id, received_at LIMIT ?"
                           " FOR UPDATE SKIP LOCKED",
                           VALUES(catalogue_set_aside_ids(store), as_int(limit)), error);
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
        Arrival *arrival = arrival_new(routing_key, body, sql_take_int(rows));
        arrival->was_kept = true;
        g_ptr_array_add(arrivals, arrival);
    }
    return g_steal_pointer(&arrivals);
}

bool rejected_remove(Store *store, const GPtrArray *ids, GError **error)
{
    return sql_run(store->sql, "DELETE FROM rejected WHERE id IN (?)", VALUES(as_texts(ids)),
                   error);
}
