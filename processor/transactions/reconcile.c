#include "processor/transactions/reconcile.h"

#include "common/base/text.h"
#include "processor/store/alerts.h"
#include "processor/store/catalogue.h"
#include "processor/store/clinical_tasks.h"
#include "processor/store/sites.h"

#include <string.h>

/* The rest wait for the next run, so that no transaction is long. */
#define MOST_CHANGES 1000

typedef struct {
    Store *store;
    Instant now;
    GHashTable *unseen; /* the causes of open findings that this run has not met yet */
    int changes;
} Run;

static bool find(Run *run, const char *tenant_id, const char *kind, const char *subject,
                 GError **error)
{
    g_autofree char *identity = g_strjoin(" ", tenant_id, kind, subject, NULL);
    Id cause = digest_id(crypto_hash(identity, strlen(identity)));
    if (g_hash_table_remove(run->unseen, cause.text) || run->changes++ >= MOST_CHANGES)
        return true;

    /* The cause is unique, so two processes that run at once open one finding. */
    ClinicalTask task = clinical_task_make(TASK_FINDING, tenant_id, id_random().text);
    if (!sql_run(run->store->sql,
                 "INSERT IGNORE INTO finding (id, tenant_id, kind, subject, open_cause, opened_at) "
                 "VALUES (?, ?, ?, ?, ?, ?)",
                 VALUES(as_text(task.subject), as_text(tenant_id), as_text(kind), as_text(subject),
                        as_text(cause.text), as_time(run->now)),
                 error))
        return false;
    return sql_matched(run->store->sql) == 0 ||
           clinical_tasks_schedule(run->store, &task, run->now, error);
}

static const Tenant *reconciled_tenant(const Run *run, const char *id)
{
    const Tenant *tenant = catalogue_tenant(run->store, id, NULL);
    return tenant != NULL && (tenant->workflows & WORKFLOW_RECONCILIATION) != 0 ? tenant : NULL;
}

static bool find_overdue(Run *run, bool orders, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        run->store->sql,
        orders ? "SELECT tenant_id, subject, happened_at FROM pending_order WHERE closed = 0"
               : "SELECT tenant_id, subject, received_at FROM alert WHERE " UNACKNOWLEDGED,
        NULL, error);
    while (rows != NULL && sql_next(rows)) {
        const Tenant *tenant = reconciled_tenant(run, sql_take_text(rows));
        const char *subject = sql_take_text(rows);
        Duration age = run->now - sql_take_int(rows);
        if (tenant != NULL && age > (orders ? tenant->order_limit : tenant->alert_limit) &&
            !find(run, tenant->id, orders ? "pending_order" : "unacknowledged_alert", subject,
                  error))
            return false;
    }
    return rows != NULL;
}

static bool find_sites(Run *run, GError **error)
{
    Instant caught_up_at = NEVER;
    g_autoptr(GHashTable) sites = sites_read(run->store, NULL, error);
    if (sites == NULL || !sites_caught_up_at(run->store, &caught_up_at, error))
        return false;
    g_autoptr(GPtrArray) ids = text_sorted_keys(sites);
    for (guint i = 0; i < ids->len; i++) {
        const char *id = ids->pdata[i];
        SiteState state = site_state(sites_find(sites, id), caught_up_at);
        if ((state == SITE_SILENT || state == SITE_MISMATCHED) &&
            reconciled_tenant(run, id) != NULL &&
            !find(run, id, state == SITE_SILENT ? "silent_site" : "mismatched_site", id, error))
            return false;
    }
    return true;
}

bool reconciliation_run(Store *store, void *context G_GNUC_UNUSED, GError **error)
{
    g_autoptr(GPtrArray) causes = sql_query_texts(
        store->sql, "SELECT open_cause FROM finding WHERE open_cause IS NOT NULL", NULL, error);
    if (causes == NULL)
        return false;
    g_autoptr(GHashTable) unseen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < causes->len; i++)
        g_hash_table_add(unseen, causes->pdata[i]);

    Run run = {store, instant_now(), unseen, 0};
    if (!find_overdue(&run, false, error) || !find_sites(&run, error) ||
        !find_overdue(&run, true, error))
        return false;
    g_autoptr(GPtrArray) gone = text_sorted_keys(unseen);
    g_autoptr(GPtrArray) closing = text_slice(gone, 0, MOST_CHANGES);
    return closing->len == 0 ||
           sql_run(store->sql,
                   "UPDATE finding SET open_cause = NULL, closed_at = ? WHERE open_cause IN (?)",
                   VALUES(as_time(run.now), as_texts(closing)), error);
}

bool reconciliation_report(Store *store, const ClinicalTask *task, char **words, GError **error)
{
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT kind, subject FROM finding WHERE id = ? AND tenant_id = ? AND reported_at IS NULL"
        " AND closed_at IS NULL FOR UPDATE",
        VALUES(as_text(task->subject), as_text(task->tenant_id)), error);
    if (row == NULL || !clinical_tasks_finish(store, task, error))
        return false;
    if (!sql_next(row))
        return true;

    const char *kind = sql_take_text(row);
    g_autofree char *spaced = g_strdelimit(g_strdup(kind), "_", ' ');
    *words = g_strjoin(" ", spaced, sql_take_text(row), NULL);
    STORE_LOG(store, "warning", "finding", {"id", as_text(task->subject)},
              {"tenant", as_text(task->tenant_id)}, {"kind", as_text(kind)});
    return sql_run(store->sql, "UPDATE finding SET reported_at = ? WHERE id = ?",
                   VALUES(as_time(instant_now()), as_text(task->subject)), error);
}

bool reconciliation_list(Store *store, const char *tenant_id, bool all, int64_t limit, RowSink sink,
                         GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT id, tenant_id, kind, subject, opened_at, "
                                            "reported_at, closed_at FROM finding WHERE ");
    g_string_append(query, all ? "1" : "closed_at IS NULL");
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY opened_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    return sql_list(store->sql, query->str,
                    FIELDS(TEXT_COLUMN("id"), TEXT_COLUMN("tenantId"), TEXT_COLUMN("kind"),
                           TEXT_COLUMN("subject"), TIME_COLUMN("openedAt"),
                           TIME_COLUMN("reportedAt"), TIME_COLUMN("closedAt")),
                    sink, error);
}
