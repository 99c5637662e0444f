#include "processor/store/database/figures.h"

#include "processor/store/clinical/alerts.h"
#include "processor/store/clinical/discharges.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/tenant/tenant_scope.h"

#define COUNT_WAITING \
    "SELECT count(*) FROM message FORCE INDEX (by_wake) WHERE state IN ('scheduled', 'queued')"

bool figures_backlog(Store *store, Backlog *backlog, GError **error)
{
    Value a_minute_ago = as_time(instant_now() - MINUTE);
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT (" COUNT_WAITING "), (" COUNT_WAITING " AND (wake_at < ?"
        " OR waiting_for = ? AND due_at < ?))",
        VALUES(a_minute_ago, as_text(reason_name(REASON_PROVIDER_UNAVAILABLE)), a_minute_ago),
        error);
    if (row == NULL || !sql_next(row))
        return false;
    backlog->waiting = sql_take_int(row);
    backlog->overdue = sql_take_int(row);
    return true;
}

bool figures_totals(Store *store, Totals *totals, GError **error)
{
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT (SELECT count(*) FROM message WHERE state = 'sending'),"
        " (SELECT count(*) FROM message WHERE dead_letter > 0), (SELECT count(*) FROM rejected),"
        " (SELECT count(*) FROM reply WHERE needs_staff = 1),"
        " (SELECT count(*) FROM alert WHERE " UNACKNOWLEDGED "),"
        " (SELECT count(*) FROM discharge WHERE erased = 0 AND stored_at IS NULL)"
        " + (SELECT count(*) FROM discharge WHERE " AWAITS_REMOVAL "),"
        " (SELECT count(*) FROM finding WHERE closed_at IS NULL)",
        NULL, error);
    if (row == NULL || !sql_next(row))
        return false;
    totals->sending = sql_take_int(row);
    totals->dead_letters = sql_take_int(row);
    totals->rejected = sql_take_int(row);
    totals->replies = sql_take_int(row);
    totals->alerts = sql_take_int(row);
    totals->discharges = sql_take_int(row);
    totals->findings = sql_take_int(row);
    return true;
}

bool figures_activity(Store *store, const char *tenant_id, const Hidden *hidden, int64_t hours,
                      RowSink sink, GError **error)
{
    Instant since = (instant_now() / HOUR - hours + 1) * HOUR;
    g_autoptr(GPtrArray) tenant_ids = tenant_scope(store, tenant_id);
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(
        store->sql, query,
        "SELECT attempted_at DIV ? * ? AS hour, sum(state = 'delivered'), sum(state = 'sent'),"
        " sum(state = 'unknown'), sum(state = 'failed') FROM message m FORCE INDEX (by_attempt)"
        " WHERE tenant_id IN (?) AND attempted_at >= ?",
        VALUES(as_int(HOUR), as_int(HOUR), as_texts(tenant_ids), as_time(since)));
    hidden_filter_messages(store->sql, query, hidden);
    g_string_append(query, " GROUP BY hour ORDER BY hour");
    return sql_list(store->sql, query->str,
                    FIELDS(TIME_COLUMN("hour"), INT_COLUMN("delivered"), INT_COLUMN("sent"),
                           INT_COLUMN("unknown"), INT_COLUMN("failed")),
                    sink, error);
}

void report_row_add(ReportRow *sum, const ReportRow *part)
{
    sum->appointments += part->appointments;
    sum->messages += part->messages;
    sum->segments += part->segments;
    sum->cost += part->cost;
}

#define COUNT_MESSAGES \
    "SELECT tenant_id, provider, state, reason, NULL, count(*), 0, 0 FROM message"
/* An attempt with no message is a test, a page to staff, or a removed tenant's. */
#define COUNT_SEGMENTS(index)                                                              \
    "SELECT NULLIF(t.tenant_id, ''), t.provider,"                                          \
    " COALESCE(m.state, IF(t.is_test, 'test', 'other')), m.reason, t.currency,"            \
    " sum(t.is_test), sum(t.segments), COALESCE(sum(t.cost_millionths), 0) FROM attempt t" \
    " FORCE INDEX (" index ") LEFT JOIN message m ON m.id = t.message_id"                  \
    " WHERE t.started_at >= ? AND t.started_at < ? AND " ATTEMPT_IS_CHARGED

static const char *const PARTS_OF_TENANTS[] = {
    COUNT_MESSAGES " FORCE INDEX (by_attempt) WHERE attempted_at >= ? AND attempted_at < ?"
                   " AND tenant_id IN (?)",
    COUNT_MESSAGES " FORCE INDEX (by_due) WHERE due_at >= ? AND due_at < ?"
                   " AND attempted_at IS NULL AND tenant_id IN (?)",
    COUNT_SEGMENTS("by_tenant") " AND t.appointment_id IS NOT NULL AND t.tenant_id IN (?)",
};
/* These may be of no tenant that there is now. */
static const char LOOSE_PART[] = COUNT_SEGMENTS("by_appointment") " AND t.appointment_id IS NULL";

static Value end_of(ReportFilter filter)
{
    return as_int(filter.until != NEVER ? filter.until : INSTANT_MAX);
}

static GString *report_query(Store *store, ReportFilter filter)
{
    Sql *sql = store->sql;
    g_autoptr(GPtrArray) all = tenant_scope(store, NULL);
    Value tenants = as_texts(filter.tenant_ids != NULL ? filter.tenant_ids : all);
    GString *query = g_string_new("WITH parts (tenant_id, provider, state, reason, currency,"
                                  " messages, segments, cost) AS (");
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS_OF_TENANTS); i++) {
        sql_append(sql, query, PARTS_OF_TENANTS[i],
                   VALUES(as_int(filter.since), end_of(filter), tenants));
        g_string_append(query, " GROUP BY 1, 2, 3, 4, 5 UNION ALL ");
    }
    sql_append(sql, query, LOOSE_PART, VALUES(as_int(filter.since), end_of(filter)));
    sql_append_given(sql, query, " AND t.tenant_id IN (?)", as_texts(filter.tenant_ids));
    g_string_append(query, " GROUP BY 1, 2, 3, 4, 5) SELECT * FROM parts");
    sql_append_given(sql, query, " WHERE provider = ?", as_text(filter.provider));
    return query;
}

bool figures_report(Store *store, ReportFilter filter, ReportVisitor *visit, void *context,
                    GError **error)
{
    g_autoptr(GString) query = report_query(store, filter);
    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        ReportRow row = {.tenant_id = sql_take_text(rows)};
        row.provider = sql_take_text(rows);
        row.state = sql_take_text(rows);
        row.reason = sql_take_text(rows);
        row.currency = sql_take_text(rows);
        row.messages = sql_take_int(rows);
        row.segments = sql_take_int(rows);
        row.cost = sql_take_int(rows);
        visit(&row, context);
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

GPtrArray *figures_arrived(Store *store, const char *tenant_id, ReportFilter filter, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT id FROM appointment FORCE INDEX (by_arrival) WHERE tenant_id = ?"
                           " AND received_at >= ? AND received_at < ?",
                           VALUES(as_text(tenant_id), as_int(filter.since), end_of(filter)), error);
}
