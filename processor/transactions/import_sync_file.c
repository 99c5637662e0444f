#include "processor/transactions/import_sync_file.h"

#include "common/base/text.h"
#include "processor/queues/arrival.h"
#include "processor/store/audit.h"
#include "processor/store/catalogue.h"
#include "processor/store/clinical_tasks.h"
#include "processor/store/sync_batches.h"
#include "processor/transactions/ingest.h"

static bool check_lines(const SyncFile *file, GError **error)
{
    for (guint i = 0; i < file->lines->len; i++)
        if (strlen(file->lines->pdata[i]) > SYNC_PART_BYTES ||
            !g_str_is_ascii(file->lines->pdata[i]))
            return fail(error, ERROR_INVALID, "line %u is not an event; export a new file", i + 2);
    return true;
}

bool import_sync_file(Store *store, GBytes *contents, const char *tenant_id, Imported *imported,
                      GError **error)
{
    g_auto(SyncFile) file = {0};
    if (!sync_file_parse(contents, &file, error))
        return false;
    if (tenant_id != NULL && !text_equal(tenant_id, file.tenant))
        return fail(error, ERROR_DENIED, "it is from another clinic than %s", tenant_id);
    const Tenant *tenant = catalogue_tenant(store, file.tenant, error);
    if (tenant == NULL || !tenant_check_workflow(tenant, WORKFLOW_SYNC, error) ||
        !sync_file_verify(&file, tenant->credentials.keys, error) || !check_lines(&file, error))
        return false;

    imported->task = clinical_task_make(TASK_SYNC, tenant->id, file.id.text);
    imported->events = file.lines->len;
    if (!sync_batches_add(store, &file, &imported->is_new, error))
        return false;
    return !imported->is_new ||
           (clinical_tasks_schedule(store, &imported->task, instant_now(), error) &&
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
    int64_t refused = 0;
    return ingest(store, arrivals, INGEST_REPLAY, &refused, error) &&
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
