#include "processor/store/figures.h"

#include "processor/store/alerts.h"
#include "processor/store/attempts.h"

bool figures_totals(Store *store, Totals *totals, GError **error)
{
    Value a_minute_ago = as_time(instant_now() - MINUTE);
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT (SELECT count(*) FROM message WHERE state IN ('scheduled', 'queued')),"
        " (SELECT count(*) FROM message WHERE state IN ('scheduled', 'queued') AND (wake_at < ?"
        " OR waiting_for = 'provider_unavailable' AND due_at < ?)),"
        " (SELECT count(*) FROM message WHERE state = 'sending'),"
        " (SELECT count(*) FROM message WHERE dead_letter > 0), (SELECT count(*) FROM rejected),"
        " (SELECT count(*) FROM reply WHERE needs_staff = 1),"
        " (SELECT count(*) FROM alert WHERE " UNACKNOWLEDGED "),"
        " (SELECT count(*) FROM discharge WHERE erased = 0 AND stored_at IS NULL),"
        " (SELECT count(*) FROM finding WHERE closed_at IS NULL)",
        VALUES(a_minute_ago, a_minute_ago), error);
    if (row == NULL || !sql_next(row))
        return false;
    totals->waiting = sql_take_int(row);
    totals->overdue = sql_take_int(row);
    totals->sending = sql_take_int(row);
    totals->dead_letters = sql_take_int(row);
    totals->rejected = sql_take_int(row);
    totals->replies = sql_take_int(row);
    totals->alerts = sql_take_int(row);
    totals->discharges = sql_take_int(row);
    totals->findings = sql_take_int(row);
    return true;
}

bool figures_activity(Store *store, const char *tenant_id, Instant since, RowSink sink,
                      GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(
        store->sql, query,
        "SELECT attempted_at DIV ? * ? AS hour, sum(state = 'delivered'), sum(state = 'sent'),"
        " sum(state = 'unknown'), sum(state = 'failed') FROM message FORCE INDEX (by_attempt)"
        " WHERE attempted_at >= ?",
        VALUES(as_int(HOUR), as_int(HOUR), as_time(since)));
    sql_append_given(store->sql, query, " AND tenant_id = ?", as_text(tenant_id));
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

static const char MESSAGES_PART[] =
    "SELECT tenant_id, provider, state, reason, NULL, count(*), 0, 0 FROM message"
    " WHERE COALESCE(attempted_at, due_at) >= ? AND COALESCE(attempted_at, due_at) < ?"
    " AND tenant_id = COALESCE(?, tenant_id) GROUP BY 1, 2, 3, 4";

/* An attempt with no message is a test, a page to staff, or a removed tenant's. */
static const char SEGMENTS_PART[] =
    " UNION ALL SELECT NULLIF(t.tenant_id, ''), t.provider,"
    " COALESCE(m.state, IF(t.is_test, 'test', 'other')), m.reason, t.currency,"
    " sum(t.is_test), sum(t.segments), COALESCE(sum(t.cost_millionths), 0) FROM attempt t"
    " LEFT JOIN message m ON m.id = t.message_id WHERE t.started_at >= ? AND t.started_at < ?"
    " AND t.tenant_id = COALESCE(?, t.tenant_id) AND " ATTEMPT_IS_CHARGED " GROUP BY 1, 2, 3, 4, 5";

static Value end_of(ReportFilter filter)
{
    return as_int(filter.until != NEVER ? filter.until : INSTANT_MAX);
}

static GString *report_query(Sql *sql, ReportFilter filter)
{
    const Value *period = VALUES(as_int(filter.since), end_of(filter), as_text(filter.tenant_id));
    GString *query = g_string_new("WITH parts (tenant_id, provider, state, reason, currency,"
                                  " messages, segments, cost) AS (");
    sql_append(sql, query, MESSAGES_PART, period);
    sql_append(sql, query, SEGMENTS_PART, period);
    g_string_append(query, ") SELECT * FROM parts");
    sql_append_given(sql, query, " WHERE provider = ?", as_text(filter.provider));
    return query;
}

bool figures_report(Store *store, ReportFilter filter, ReportVisitor *visit, void *context,
                    GError **error)
{
    g_autoptr(GString) query = report_query(store->sql, filter);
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

GPtrArray *figures_arrived_after(Store *store, ReportFilter filter, const Id *after, int64_t limit,
                                 GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT id FROM appointment FORCE INDEX (PRIMARY) WHERE id > ? AND received_at >= ?"
        " AND received_at < ? AND tenant_id = COALESCE(?, tenant_id) ORDER BY id LIMIT ?",
        VALUES(as_text(after->text), as_int(filter.since), end_of(filter),
               as_text(filter.tenant_id), as_int(limit)),
        error);
}
