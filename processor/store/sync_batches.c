#include "processor/store/sync_batches.h"

static bool store_parts(Store *store, const SyncFile *file, GError **error)
{
    g_autoptr(GString) part = g_string_new(NULL);
    for (guint i = 0; i < file->lines->len; i++) {
        g_string_append_printf(part, "%s\n", (char *)file->lines->pdata[i]);
        if (part->len < SYNC_PART_BYTES && i + 1 < file->lines->len)
            continue;
        g_autoptr(GBytes) plain = g_bytes_new_static(part->str, part->len);
        g_autoptr(GBytes) sealed = vault_seal(&store->vault, "part", file->id.text, plain);
        if (!sql_run(
                store->sql,
                "INSERT INTO batch_part (batch_id, number, tenant_id, sealed_lines)"
                " VALUES (?, ?, ?, ?)",
                VALUES(as_text(file->id.text), as_int(i), as_text(file->tenant), as_bytes(sealed)),
                error))
            return false;
        g_string_truncate(part, 0);
    }
    return true;
}

bool sync_batches_add(Store *store, const SyncFile *file, bool *is_new, GError **error)
{
    if (!sql_run(
            store->sql,
            "INSERT IGNORE INTO batch (id, tenant_id, received_at, events) VALUES (?, ?, ?, ?)",
            VALUES(as_text(file->id.text), as_text(file->tenant), as_time(instant_now()),
                   as_int(file->lines->len)),
            error))
        return false;
    *is_new = sql_matched(store->sql) > 0;
    return !*is_new || store_parts(store, file, error);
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
    g_autoptr(GString) query =
        g_string_new("SELECT id, tenant_id, received_at, events, rejected, applied_at FROM batch");
    sql_append_given(store->sql, query, " WHERE tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY received_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    return sql_list(store->sql, query->str,
                    FIELDS(TEXT_COLUMN("batchId"), TEXT_COLUMN("tenantId"),
                           TIME_COLUMN("receivedAt"), INT_COLUMN("events"), INT_COLUMN("rejected"),
                           TIME_COLUMN("appliedAt")),
                    sink, error);
}
