#include "processor/transactions/site/import_sync_file.h"

#include "common/base/text.h"
#include "processor/queues/arrival.h"
#include "processor/store/access/audit.h"
#include "processor/store/clinical/clinical_tasks.h"
#include "processor/store/site/sync_batches.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/site/ingest_storable.h"

/* Each part is applied in one transaction. */
#define PART_BYTES ((size_t)256 * 1024)
#define PART_EVENTS 500

typedef struct {
    SyncFile file;
    int64_t parts;
    bool was_whole; /* by an earlier import, or another at the same time */
} Import;

static bool verify(Store *store, const SyncFile *file, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, file->tenant, error);
    return tenant != NULL && tenant_check_workflow(tenant, WORKFLOW_SYNC, error) &&
           sync_file_verify(file, tenant->credentials.keys, error);
}

static bool lock_batch(Store *store, Import *import, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, import->file.tenant, error);
    if (tenant != NULL && tenant->removing)
        return fail(error, ERROR_INVALID, "%s is being removed", tenant->id);
    return tenant != NULL && sync_batches_lock(store, &import->file, &import->was_whole, error);
}

static bool store_part(Store *store, Import *import, GBytes *lines, GError **error)
{
    return lock_batch(store, import, error) &&
           (import->was_whole ||
            sync_batches_add_part(store, &import->file, import->parts, lines, error));
}

static bool store_parts(Store *store, Import *import, Spool *contents, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) part = g_string_new(NULL);
    int in_part = 0;
    sync_file_next_line(contents, line); /* the heading */
    for (int64_t left = import->file.events; left > 0 && !import->was_whole; left--) {
        if (!sync_file_next_line(contents, line))
            return fail(error, ERROR_UNAVAILABLE, "its temporary copy cannot be read; try again");
        g_string_append_printf(part, "%s\n", line->str);
        if (++in_part < PART_EVENTS && part->len < PART_BYTES && left > 1)
            continue;
        g_autoptr(GBytes) lines = g_bytes_new_static(part->str, part->len);
        if (!STORE_TRANSACT(store, error, store_part, import, lines))
            return false;
        import->parts++;
        in_part = 0;
        g_string_truncate(part, 0);
    }
    return true;
}

static bool queue_whole(Store *store, Import *import, const ClinicalTask *task, GError **error)
{
    return lock_batch(store, import, error) &&
           (import->was_whole ||
            (sync_batches_mark_whole(store, &import->file, import->parts, error) &&
             clinical_tasks_schedule(store, task, instant_now(), error) &&
             audit_add(store, "import", task->tenant_id, task->subject, error)));
}

bool import_sync_file(Store *store, Spool *contents, const char *tenant_id, Imported *imported,
                      GError **error)
{
    g_auto(SyncFile) file = {0};
    if (!sync_file_scan(contents, &file, error))
        return false;
    if (tenant_id != NULL && !text_equal(tenant_id, file.tenant))
        return fail(error, ERROR_DENIED, "it is from another clinic than %s", tenant_id);
    Import import = {.file = file};
    imported->task = clinical_task_make(TASK_SYNC, file.tenant, file.id.text);
    imported->events = file.events;
    if (!STORE_TRANSACT(store, error, verify, &file) || !spool_rewind(contents, error) ||
        !store_parts(store, &import, contents, error) ||
        !STORE_TRANSACT(store, error, queue_whole, &import, &imported->task))
        return false;
    imported->is_new = !import.was_whole;
    return true;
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
    int64_t refused = 0;
    return ingest_storable(store, arrivals, INGEST_REPLAY, &refused, error) &&
           sync_batches_count_rejected(store, task->subject, refused, error);
}

bool import_sync_file_part(Store *store, const ClinicalTask *task, bool *more, GError **error)
{
    g_autoptr(GBytes) part = NULL;
    if (!sync_batches_take_part(store, task, &part, error))
        return false;
    *more = part != NULL;
    if (*more)
        return apply(store, task, part, error);
    return clinical_tasks_finish(store, task, error) &&
           sync_batches_mark_applied(store, task->subject, error);
}
