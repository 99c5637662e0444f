#include "processor/store/clinical/alerts.h"

#include "processor/store/clinical/clinical_events.h"
#include "processor/store/database/lookup_key.h"

#define ALERT_COLUMNS                                                                     \
    "id, state, page, backup_page, timeout_at, escalate_at, call_ends_at, escalated_at, " \
    "attending_key, backup_key"

static Alert take_alert(SqlRows *rows)
{
    Alert alert = {.id = id_from_text(sql_take_text(rows))};
    alert.state = (AlertState)sql_take_int(rows);
    alert.page = (PageState)sql_take_int(rows);
    alert.backup_page = (PageState)sql_take_int(rows);
    alert.timeout_at = sql_take_int(rows);
    alert.escalate_at = sql_take_int(rows);
    alert.attempt_ends_at = sql_take_int(rows);
    alert.escalated_at = sql_take_int(rows);
    alert.attending_key = sql_take_int(rows);
    alert.backup_key = sql_take_int(rows);
    return alert;
}

bool alerts_lock(Store *store, const ClinicalTask *task, Alert *alert, ClinicalEvent **event,
                 GError **error)
{
    *alert = (Alert){.id = clinical_task_row_id(task), .state = ALERT_ACKNOWLEDGED};
    g_autoptr(SqlRows) row = sql_query(
        store->sql, "SELECT " ALERT_COLUMNS ", sealed_event FROM alert WHERE id = ? FOR UPDATE",
        VALUES(as_text(alert->id.text)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    *alert = take_alert(row);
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
    return sql_run(
        store->sql,
        "UPDATE alert SET state = ?, page = ?, backup_page = ?, timeout_at = ?, escalate_at = ?,"
        " call_ends_at = ?, escalated_at = ?, attending_key = ?, backup_key = ? WHERE id = ?",
        VALUES(as_int(alert->state), as_int(alert->page), as_int(alert->backup_page),
               as_time(alert->timeout_at), as_time(alert->escalate_at),
               as_time(alert->attempt_ends_at), as_time(alert->escalated_at),
               as_int_or_null(alert->attending_key), as_int_or_null(alert->backup_key),
               as_text(alert->id.text)),
        error);
}

GHashTable *alerts_read(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql, "SELECT " ALERT_COLUMNS " FROM alert WHERE id IN (?)",
                  VALUES(as_texts(ids)), error);
    if (rows == NULL)
        return NULL;
    GHashTable *alerts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    while (sql_next(rows)) {
        Alert *alert = g_new(Alert, 1);
        *alert = take_alert(rows);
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
    Alert alert = take_alert(rows);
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
        g_string_new("SELECT " ALERT_COLUMNS ", sealed_event, tenant_id, subject, happened_at, "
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
