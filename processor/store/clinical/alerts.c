#include "processor/store/clinical/alerts.h"

#include "processor/store/clinical/clinical_events.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/records.h"

static const Column COLUMNS[] = {
    {"id", MEMBER(Alert, id), COLUMN_ID},
    {"state", MEMBER(Alert, state), COLUMN_ENUM},
    {"page", MEMBER(Alert, page), COLUMN_ENUM},
    {"backup_page", MEMBER(Alert, backup_page), COLUMN_ENUM},
    {"timeout_at", MEMBER(Alert, timeout_at), COLUMN_NUMBER_OR_NULL},
    {"escalate_at", MEMBER(Alert, escalate_at), COLUMN_NUMBER_OR_NULL},
    {"call_ends_at", MEMBER(Alert, attempt_ends_at), COLUMN_NUMBER_OR_NULL},
    {"escalated_at", MEMBER(Alert, escalated_at), COLUMN_NUMBER_OR_NULL},
    {"attending_key", MEMBER(Alert, attending_key), COLUMN_NUMBER_OR_NULL},
    {"backup_key", MEMBER(Alert, backup_key), COLUMN_NUMBER_OR_NULL},
    {0},
};

bool alerts_lock(Store *store, const ClinicalTask *task, Alert *alert, ClinicalEvent **event,
                 GError **error)
{
    *alert = (Alert){.id = clinical_task_row_id(task), .state = ALERT_ACKNOWLEDGED};
    g_autoptr(SqlRows) row =
        records_query(store->sql, COLUMNS, ", sealed_event FROM alert WHERE id = ? FOR UPDATE",
                      VALUES(as_text(alert->id.text)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    record_take(COLUMNS, alert, row);
    g_autoptr(GBytes) sealed = sql_take_bytes(row);
    if (event != NULL)
        *event = clinical_events_open(store, &alert->id, sealed);
    return true;
}

bool alerts_save(Store *store, const ClinicalTask *task, const Alert *alert, GError **error)
{
    STORE_LOG(store, "info", "alert", {"id", as_text(alert->id.text)},
              {"tenant", as_text(task->tenant_id)},
              {"state", as_text(alert_state_name(alert->state))},
              {"page", as_text(page_state_name(alert->page))},
              {"backup", as_text(page_state_name(alert->backup_page))});
    return record_update(store->sql, "alert", (Field){"id", as_text(alert->id.text)}, COLUMNS,
                         alert, error);
}

GHashTable *alerts_read(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(SqlRows) rows = records_query(store->sql, COLUMNS, "FROM alert WHERE id IN (?)",
                                            VALUES(as_texts(ids)), error);
    if (rows == NULL)
        return NULL;
    GHashTable *alerts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    while (sql_next(rows)) {
        Alert *alert = g_new(Alert, 1);
        record_take(COLUMNS, alert, rows);
        g_hash_table_insert(alerts, alert->id.text, alert);
    }
    return alerts;
}

static ClinicalTask take_task(SqlRows *rows)
{
    const char *tenant_id = sql_take_text(rows);
    return clinical_task_make(TASK_ESCALATE, tenant_id, sql_take_text(rows));
}

static void give_row(const Store *store, SqlRows *rows, RowSink sink)
{
    Alert alert;
    record_take(COLUMNS, &alert, rows);
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    g_autoptr(ClinicalEvent) event = clinical_events_open(store, &alert.id, sealed);
    const ClinicalEvent *details = event != NULL ? event : &(ClinicalEvent){0};
    ClinicalTask task = take_task(rows);
    Instant happened_at = sql_take_int(rows);
    Instant acknowledged_at = sql_take_int(rows);
    SINK_ROW(sink, {"alertId", as_text(task.subject)}, {"tenantId", as_text(task.tenant_id)},
             {"state", as_text(alert_state_name(alert.state))},
             {"happenedAt", as_time(happened_at)}, {"page", as_text(page_state_name(alert.page))},
             {"backupPage", as_text(page_state_name(alert.backup_page))},
             {"timeoutAt", as_time(alert.timeout_at)}, {"escalatedAt", as_time(alert.escalated_at)},
             {"acknowledgedAt", as_time(acknowledged_at)},
             {"acknowledgedBy", as_text(sql_take_text(rows))},
             {"locationName", as_text(details->location)},
             {"patientIdentifier", as_text(details->patient_identifier)},
             {"result", as_text(details->result)});
}

bool alerts_list(Store *store, const char *tenant_id, bool all, int64_t limit, RowSink sink,
                 GError **error)
{
    g_autoptr(GString) query =
        records_select(COLUMNS, "",
                       ", sealed_event, tenant_id, subject, happened_at, "
                       "acknowledged_at, acknowledged_by FROM alert FORCE INDEX ");
    g_string_append(query, all ? "(by_tenant, by_time) WHERE 1"
                               : "(unacknowledged) WHERE " UNACKNOWLEDGED);
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(tenant_id));
    g_string_append(query, " ORDER BY received_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows))
        give_row(store, rows, sink);
    return rows != NULL && sql_rows_complete(rows, error);
}

static GArray *find(Store *store, const char *condition, const Value *values, GError **error)
{
    g_autofree char *query =
        g_strconcat("SELECT tenant_id, subject FROM alert WHERE ", condition, NULL);
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, values, error);
    if (rows == NULL)
        return NULL;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(ClinicalTask));
    while (sql_next(rows)) {
        ClinicalTask task = take_task(rows);
        g_array_append_val(found, task);
    }
    return found;
}

GArray *alerts_find_by_page(Store *store, const Id *id, GError **error)
{
    return find(store, "id IN (?, ?)",
                VALUES(as_text(id->text), as_text(alert_other_page_id(id).text)), error);
}

GArray *alerts_find_by_subject(Store *store, const char *subject, const char *tenant_id,
                               GError **error)
{
    return find(store, "subject = ? AND tenant_id = COALESCE(?, tenant_id)",
                VALUES(as_text(subject), as_text(tenant_id)), error);
}

GArray *alerts_find_by_phone(Store *store, const char *phone, Instant since, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    return find(store,
                "(attending_key IN (?) OR backup_key IN (?))"
                " AND (acknowledged_at IS NULL OR acknowledged_at > ?)",
                VALUES(as_texts(keys), as_texts(keys), as_time(since)), error);
}

GArray *alerts_find_by_prefix(Store *store, const char *digits, GError **error)
{
    return find(store, "id LIKE CONCAT(?, '%') AND erased = 0", VALUES(as_text(digits)), error);
}

/* The alert is then no one person's to reopen. */
static bool add_acknowledger(Store *store, const Id *id, const char *by, GError **error)
{
    return sql_run(
        store->sql,
        "UPDATE alert SET acknowledged_by = LEFT(CONCAT(acknowledged_by, '; ', ?), 200)"
        " WHERE id = ? AND NOT LOCATE(CONCAT('; ', ?, '; '), CONCAT('; ', acknowledged_by, '; '))",
        VALUES(as_text(by), as_text(id->text), as_text(by)), error);
}

bool alerts_mark_acknowledged(Store *store, const ClinicalTask *task, const char *by,
                              GError **error)
{
    Id id = clinical_task_row_id(task);
    if (!sql_run(store->sql,
                 "UPDATE alert SET state = ?, acknowledged_at = ?, acknowledged_by = ? WHERE id = "
                 "? AND state <> ?",
                 VALUES(as_int(ALERT_ACKNOWLEDGED), as_time(instant_now()), as_text(by),
                        as_text(id.text), as_int(ALERT_ACKNOWLEDGED)),
                 error))
        return false;
    if (sql_matched(store->sql) == 0)
        return add_acknowledger(store, &id, by, error);
    STORE_LOG(store, "info", "alert", {"id", as_text(id.text)},
              {"tenant", as_text(task->tenant_id)},
              {"state", as_text(alert_state_name(ALERT_ACKNOWLEDGED))});
    return true;
}

bool alerts_mark_reopened(Store *store, const ClinicalTask *task, const char *by, GError **error)
{
    if (!sql_run(store->sql,
                 "UPDATE alert SET state = IF(escalated_at IS NULL, ?, ?), acknowledged_at = NULL,"
                 " acknowledged_by = NULL WHERE id = ? AND NOT erased"
                 " AND COALESCE(acknowledged_by, ?) = ?",
                 VALUES(as_int(ALERT_OPEN), as_int(ALERT_ESCALATED),
                        as_text(clinical_task_row_id(task).text), as_text(by), as_text(by)),
                 error))
        return false;
    return sql_matched(store->sql) > 0 ||
           fail(error, ERROR_INVALID, "somebody else has acknowledged it, so it stays so");
}
