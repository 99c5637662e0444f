#include "processor/store/clinical/clinical_tasks.h"

#include "processor/store/tenant/catalogue.h"

#define BATCH 500
#define LONGEST_WAIT (5 * MINUTE)

bool clinical_tasks_schedule(Store *store, const ClinicalTask *task, Instant publish_at,
                             GError **error)
{
    return sql_run(store->sql,
                   "INSERT INTO task (tenant_id, kind, subject, publish_at) VALUES (?, ?, ?, ?)"
                   " ON DUPLICATE KEY UPDATE publish_at = VALUES(publish_at)",
                   VALUES(as_text(task->tenant_id), as_int(task->kind), as_text(task->subject),
                          as_time(publish_at)),
                   error);
}

bool clinical_tasks_finish(Store *store, const ClinicalTask *task, GError **error)
{
    /* Its consumer took the tenant for one that has been removed. */
    if (catalogue_set_aside(store, task->tenant_id) != NULL)
        return true;
    return sql_run(store->sql, "DELETE FROM task WHERE tenant_id = ? AND kind = ? AND subject = ?",
                   VALUES(as_text(task->tenant_id), as_int(task->kind), as_text(task->subject)),
                   error);
}

bool clinical_tasks_take_due(Store *store, GArray *tasks, GError **error)
{
    Instant now = instant_now();
    g_array_set_size(tasks, 0);
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT kind, tenant_id, subject, publishes FROM task WHERE publish_at <= ?"
                  " AND" NOT_SET_ASIDE "ORDER BY kind, publish_at LIMIT ? FOR UPDATE SKIP LOCKED",
                  VALUES(as_time(now), catalogue_set_aside_ids(store), as_int(BATCH)), error);
    g_autoptr(SqlBatch) later =
        sql_upsert_new(store->sql, "task", "tenant_id, kind, subject", "publish_at, publishes");
    while (rows != NULL && sql_next(rows)) {
        TaskKind kind = (TaskKind)sql_take_int(rows);
        const char *tenant_id = sql_take_text(rows);
        ClinicalTask task = clinical_task_make(kind, tenant_id, sql_take_text(rows));
        int64_t publishes = sql_take_int(rows) + 1;
        Duration wait = backoff_wait(store->config->requeue_after, LONGEST_WAIT,
                                     (int)MIN(publishes, 32), g_random_double());
        sql_batch_add(later, VALUES(as_text(tenant_id), as_int(kind), as_text(task.subject),
                                    as_time(now + wait), as_int(publishes)));
        g_array_append_val(tasks, task);
    }
    return rows != NULL && sql_batch_finish(later, error);
}
