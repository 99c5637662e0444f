#include "processor/store/clinical/findings.h"

#include "processor/store/clinical/alerts.h"
#include "processor/store/tenant/catalogue.h"

GPtrArray *findings_open_causes(Store *store, GError **error)
{
    return sql_query_texts(
        store->sql, "SELECT open_cause FROM finding WHERE open_cause IS NOT NULL AND" NOT_SET_ASIDE,
        VALUES(catalogue_set_aside_ids(store)), error);
}

bool findings_open(Store *store, const ClinicalTask *task, const char *kind, const char *subject,
                   const Id *cause, bool *is_new, GError **error)
{
    if (!sql_run(store->sql,
                 "INSERT IGNORE INTO finding (id, tenant_id, kind, subject, open_cause, opened_at)"
                 " VALUES (?, ?, ?, ?, ?, ?)",
                 VALUES(as_text(task->subject), as_text(task->tenant_id), as_text(kind),
                        as_text(subject), as_text(cause->text), as_time(instant_now())),
                 error))
        return false;
    *is_new = sql_matched(store->sql) > 0;
    return true;
}

bool findings_close(Store *store, const GPtrArray *causes, GError **error)
{
    return causes->len == 0 ||
           sql_run(store->sql,
                   "UPDATE finding SET open_cause = NULL, closed_at = ? WHERE open_cause IN (?)",
                   VALUES(as_time(instant_now()), as_texts(causes)), error);
}

GArray *findings_open_items(Store *store, bool orders, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        orders ? "SELECT tenant_id, subject, happened_at FROM pending_order WHERE closed = 0"
               : "SELECT tenant_id, subject, received_at FROM alert WHERE " UNACKNOWLEDGED,
        NULL, error);
    if (rows == NULL)
        return NULL;
    GArray *items = g_array_new(FALSE, FALSE, sizeof(OpenItem));
    while (sql_next(rows)) {
        OpenItem item = {.tenant_id = g_intern_string(sql_take_text(rows))};
        g_strlcpy(item.subject, sql_take_text(rows), sizeof item.subject);
        item.since = sql_take_int(rows);
        g_array_append_val(items, item);
    }
    return items;
}

bool findings_mark_reported(Store *store, const ClinicalTask *task, FindingTry *try, GError **error)
{
    g_autoptr(SqlRows) row =
        sql_query(store->sql,
                  "SELECT kind, subject, tries FROM finding WHERE id = ? AND tenant_id = ? AND "
                  "reported_at IS NULL"
                  " AND closed_at IS NULL FOR UPDATE",
                  VALUES(as_text(task->subject), as_text(task->tenant_id)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    const char *kind = sql_take_text(row);
    g_autofree char *spaced = g_strdelimit(g_strdup(kind), "_", ' ');
    try->words = g_strjoin(" ", spaced, sql_take_text(row), NULL);
    try->number = sql_take_int(row) + 1;
    if (try->number == 1)
        STORE_LOG(store, "warning", "finding", {"id", as_text(task->subject)},
                  {"tenant", as_text(task->tenant_id)}, {"kind", as_text(kind)});
    return sql_run(store->sql, "UPDATE finding SET reported_at = ?, tries = tries + 1 WHERE id = ?",
                   VALUES(as_time(instant_now()), as_text(task->subject)), error);
}

bool findings_mark_unsent(Store *store, const ClinicalTask *task, int64_t try_number,
                          GError **error)
{
    return sql_run(store->sql, "UPDATE finding SET reported_at = NULL WHERE id = ? AND tries = ?",
                   VALUES(as_text(task->subject), as_int(try_number)), error);
}

bool findings_list(Store *store, const char *tenant_id, bool all, int64_t limit, RowSink sink,
                   GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT id, tenant_id, kind, subject, opened_at, "
                                            "reported_at, closed_at FROM finding FORCE INDEX ");
    g_string_append(query,
                    all ? "(by_tenant, by_time) WHERE 1" : "(by_closing) WHERE closed_at IS NULL");
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY opened_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    return sql_list(store->sql, query->str,
                    FIELDS(TEXT_COLUMN("id"), TEXT_COLUMN("tenantId"), TEXT_COLUMN("kind"),
                           TEXT_COLUMN("subject"), TIME_COLUMN("openedAt"),
                           TIME_COLUMN("reportedAt"), TIME_COLUMN("closedAt")),
                    sink, error);
}
