#include "processor/store/sync_batches.h"

#include "common/base/text.h"
#include "common/protocol/sync_file.h"
#include "processor/store/audit.h"
#include "processor/store/catalogue.h"
#include "processor/store/clinical_tasks.h"
#include "processor/transactions/ingest.h"
#include "processor/transactions/inspection.h"

#include <string.h>

#define PART_BYTES ((size_t)256 * 1024)

static bool store_parts(Store *store, const SyncFile *file, GError **error)
{
    g_autoptr(GString) part = g_string_new(NULL);
    for (guint i = 0; i < file->lines->len; i++) {
        g_string_append_printf(part, "%s\n", (char *)file->lines->pdata[i]);
        if (part->len < PART_BYTES && i + 1 < file->lines->len)
            continue;
        g_autoptr(GBytes) plain = g_bytes_new_static(part->str, part->len);
        g_autoptr(GBytes) sealed = vault_seal(&store->vault, "part", file->id.text, plain);
        if (!sql_run(
                store->sql, "INSERT INTO batch_part VALUES (?, ?, ?, ?)",
                VALUES(as_text(file->id.text), as_int(i), as_text(file->tenant), as_bytes(sealed)),
                error))
            return false;
        g_string_truncate(part, 0);
    }
    return true;
}

static bool check_lines(const SyncFile *file, GError **error)
{
    for (guint i = 0; i < file->lines->len; i++)
        if (strlen(file->lines->pdata[i]) > PART_BYTES || !g_str_is_ascii(file->lines->pdata[i]))
            return fail(error, ERROR_INVALID, "line %u is not an event; export a new file", i + 2);
    return true;
}

bool sync_batches_import(Store *store, void *context, GError **error)
{
    Importing *importing = context;
    g_auto(SyncFile) file = {0};
    if (!sync_file_parse(importing->contents, &file, error))
        return false;
    if (importing->tenant_id != NULL && !text_equal(importing->tenant_id, file.tenant))
        return fail(error, ERROR_DENIED, "it is from another clinic than %s", importing->tenant_id);
    const Tenant *tenant = catalogue_tenant(store, file.tenant, error);
    if (tenant == NULL || !tenant_check_workflow(tenant, WORKFLOW_SYNC, error) ||
        !sync_file_verify(&file, tenant->credentials.keys, error) || !check_lines(&file, error))
        return false;

    importing->task = clinical_task_make(TASK_SYNC, tenant->id, file.id.text);
    importing->events = file.lines->len;
    if (!sql_run(
            store->sql,
            "INSERT IGNORE INTO batch (id, tenant_id, received_at, events) VALUES (?, ?, ?, ?)",
            VALUES(as_text(file.id.text), as_text(tenant->id), as_time(instant_now()),
                   as_int(importing->events)),
            error))
        return false;
    importing->is_new = sql_matched(store->sql) > 0;
    return !importing->is_new ||
           (store_parts(store, &file, error) &&
            clinical_tasks_schedule(store, &importing->task, instant_now(), error) &&
            audit_add(store, "import", tenant->id, file.id.text, error));
}

static bool apply(Store *store, const ClinicalTask *task, GBytes *part, GError **error)
{
    g_autofree char *text = text_from_bytes(part);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func((GDestroyNotify)arrival_free);
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *event_name = NULL;
        g_autoptr(GBytes) body = sync_file_read_line(*line, &event_name);
        g_autofree char *short_name = text_shortened(event_name, sizeof((Route){0}.event));
        g_autofree char *routing_key = routing_key_format(task->tenant_id, short_name);
        g_ptr_array_add(arrivals, arrival_new(routing_key, body, instant_now()));
    }
    Ingestion ingestion = {.arrivals = arrivals, .replay = true};
    return ingest(store, &ingestion, error) &&
           sql_run(store->sql, "UPDATE batch SET rejected = rejected + ? WHERE id = ?",
                   VALUES(as_int(ingestion.refused), as_text(task->subject)), error);
}

bool sync_batches_apply_part(Store *store, void *context, GError **error)
{
    Applying *applying = context;
    const ClinicalTask *task = &applying->task;
    Value id = as_text(task->subject);
    g_autoptr(SqlRows) row = sql_query(store->sql,
                                       "SELECT number, sealed_lines FROM batch_part WHERE batch_id "
                                       "= ? AND tenant_id = ? ORDER BY number LIMIT 1 FOR UPDATE",
                                       VALUES(id, as_text(task->tenant_id)), error);
    if (row == NULL)
        return false;
    applying->more = sql_next(row);
    if (!applying->more)
        return clinical_tasks_finish(store, task, error) &&
               sql_run(store->sql,
                       "UPDATE batch SET applied_at = ? WHERE id = ? AND applied_at IS NULL",
                       VALUES(as_time(instant_now()), id), error);

    int64_t number = sql_take_int(row);
    g_autoptr(GBytes) sealed = sql_take_bytes(row);
    g_autoptr(GBytes) part = vault_open(&store->vault, "part", task->subject, sealed, error);
    return part != NULL && apply(store, task, part, error) &&
           sql_run(store->sql, "DELETE FROM batch_part WHERE batch_id = ? AND number = ?",
                   VALUES(id, as_int(number)), error);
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
