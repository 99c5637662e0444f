#include "processor/store/site/sync_batches.h"

#include "processor/store/database/records.h"

bool sync_batches_lock(Store *store, const SyncFile *file, bool *is_whole, GError **error)
{
    Value id = as_text(file->id.text);
    return sql_run(store->sql,
                   "INSERT INTO batch (id, tenant_id, received_at, events, is_whole)"
                   " VALUES (?, ?, ?, ?, 0) ON DUPLICATE KEY UPDATE"
                   " received_at = IF(is_whole, received_at, VALUES(received_at))",
                   VALUES(id, as_text(file->tenant), as_time(instant_now()), as_int(file->events)),
                   error) &&
           records_exist(store->sql, "FROM batch WHERE id = ? AND is_whole", VALUES(id), is_whole,
                         error);
}

bool sync_batches_add_part(Store *store, const SyncFile *file, int64_t number, GBytes *lines,
                           GError **error)
{
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "part", file->id.text, lines);
    return sql_run(
        store->sql,
        "REPLACE INTO batch_part (batch_id, number, tenant_id, sealed_lines) VALUES (?, ?, ?, ?)",
        VALUES(as_text(file->id.text), as_int(number), as_text(file->tenant), as_bytes(sealed)),
        error);
}

bool sync_batches_mark_whole(Store *store, const SyncFile *file, int64_t parts, GError **error)
{
    Value id = as_text(file->id.text);
    int64_t stored = 0;
    if (!sql_query_int(store->sql, "SELECT count(*) FROM batch_part WHERE batch_id = ?", VALUES(id),
                       &stored, error))
        return false;
    if (stored != parts)
        return fail(error, ERROR_UNAVAILABLE, "some of it was erased meanwhile; import it again");
    return sql_run(store->sql, "UPDATE batch SET is_whole = 1 WHERE id = ?", VALUES(id), error);
}

bool sync_batches_take_part(Store *store, const ClinicalTask *task, GBytes **lines, GError **error)
{
    Value id = as_text(task->subject);
    g_autoptr(SqlRows) row =
        sql_query(store->sql,
                  "SELECT number, sealed_lines FROM batch_part WHERE batch_id = ?"
                  " AND tenant_id = ? ORDER BY number LIMIT 1 FOR UPDATE",
                  VALUES(id, as_text(task->tenant_id)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    int64_t number = sql_take_int(row);
    g_autoptr(GBytes) sealed = sql_take_bytes(row);
    *lines = vault_open(&store->vault, "part", task->subject, sealed, error);
    return *lines != NULL &&
           sql_run(store->sql, "DELETE FROM batch_part WHERE batch_id = ? AND number = ?",
                   VALUES(id, as_int(number)), error);
}

bool sync_batches_count_rejected(Store *store, const char *id, int64_t rejected, GError **error)
{
    return sql_run(store->sql, "UPDATE batch SET rejected = rejected + ? WHERE id = ?",
                   VALUES(as_int(rejected), as_text(id)), error);
}

bool sync_batches_mark_applied(Store *store, const char *id, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE batch SET applied_at = ? WHERE id = ? AND applied_at IS NULL",
                   VALUES(as_time(instant_now()), as_text(id)), error);
}

bool sync_batches_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                       GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT id, tenant_id, received_at, events, rejected, "
                                            "applied_at FROM batch WHERE is_whole");
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY received_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    return sql_list(store->sql, query->str,
                    FIELDS(TEXT_COLUMN("batchId"), TEXT_COLUMN("tenantId"),
                           TIME_COLUMN("receivedAt"), INT_COLUMN("events"), INT_COLUMN("rejected"),
                           TIME_COLUMN("appliedAt")),
                    sink, error);
}
