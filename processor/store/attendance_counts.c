#include "processor/store/attendance_counts.h"

#include "common/base/text.h"
#include "processor/store/attempts.h"

#define KEPT_COLUMNS                                                                           \
    "tenant_id, month, programme_key, arm_key, attendance, returned_after, currency, visits, " \
    "cost, follow_up_cost"
#define SELECT_KIND                                                                       \
    "SELECT a.tenant_id, a.month, COALESCE(a.programme_key, 0), COALESCE(a.arm_key, 0), " \
    "a.attendance, a.returned_after, "

/* `condition` is on appointment as a. */
static GString *query_appointments(const char *condition)
{
    GString *query = g_string_new(NULL);
    g_string_printf(
        query,
        SELECT_KIND
        "'', count(*), 0, 0 FROM appointment a WHERE a.attendance IS NOT NULL AND %s GROUP BY 1, "
        "2, 3, 4, 5, 6"
        " UNION ALL " SELECT_KIND
        "t.currency, 0, sum(t.cost_millionths), sum(IF(m.kind = 'missed', t.cost_millionths, 0))"
        " FROM appointment a STRAIGHT_JOIN attempt t ON t.appointment_id = a.id STRAIGHT_JOIN "
        "message m ON m.id = t.message_id"
        " WHERE a.attendance IS NOT NULL AND %s AND t.currency <> '' AND " ATTEMPT_IS_CHARGED
        " GROUP BY 1, 2, 3, 4, 5, 6, 7",
        condition, condition);
    return query;
}

static bool visit_counts(Store *store, const char *query, CountVisitor *visit, void *context,
                         GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        AttendanceCount count = {.tenant_id = sql_take_text(rows)};
        count.month = (int)sql_take_int(rows);
        count.programme_key = sql_take_int(rows);
        count.arm_key = sql_take_int(rows);
        count.attendance = attendance_from_name(sql_take_text(rows));
        count.returned_after = (Prompt)sql_take_int(rows);
        count.currency = text_or_null(sql_take_text(rows));
        count.visits = sql_take_int(rows);
        count.cost = sql_take_int(rows);
        count.follow_up_cost = sql_take_int(rows);
        visit(&count, context);
    }
    return rows != NULL;
}

static void append_filter(Sql *sql, GString *query, CountFilter filter)
{
    sql_append_given(sql, query, " AND a.tenant_id IN (?)", as_texts(filter.tenant_ids));
    sql_append_given(sql, query, " AND a.month >= ?", as_int_or_null(filter.first_month));
    sql_append_given(sql, query, " AND a.month <= ?", as_int_or_null(filter.last_month));
}

/* One statement, so that an appointment that is erased meanwhile counts once. */
bool attendance_counts_list(Store *store, CountFilter filter, CountVisitor *visit, void *context,
                            GError **error)
{
    g_autoptr(GString) live = g_string_new("a.keeping = 0 AND NOT a.counted");
    sql_append(store->sql, live,
               filter.ripe_only ? " AND a.verdict_at <= ?" : " AND a.start_at <= ?",
               VALUES(as_time(instant_now())));
    append_filter(store->sql, live, filter);
    g_autoptr(GString) query = query_appointments(live->str);
    g_string_append(query, " UNION ALL SELECT " KEPT_COLUMNS " FROM attendance_count a WHERE 1");
    append_filter(store->sql, query, filter);
    return visit_counts(store, query->str, visit, context, error);
}

static void keep(const AttendanceCount *count, void *rows)
{
    Attendance attendance =
        count->attendance == ATTENDANCE_PENDING ? ATTENDANCE_UNKNOWN : count->attendance;
    sql_batch_add(rows, VALUES(as_text(count->tenant_id), as_int(count->month),
                               as_int(count->programme_key), as_int(count->arm_key),
                               as_text(attendance_name(attendance)), as_int(count->returned_after),
                               as_text(count->currency != NULL ? count->currency : ""),
                               as_int(count->visits), as_int(count->cost),
                               as_int(count->follow_up_cost)));
}

bool attendance_counts_keep(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(GString) these = g_string_new(NULL);
    sql_append(store->sql, these, "a.start_at IS NOT NULL AND a.id IN (?)", VALUES(as_texts(ids)));
    g_autoptr(GString) query = query_appointments(these->str);
    g_autoptr(SqlBatch) rows = sql_insert_new(
        store->sql, "attendance_count", KEPT_COLUMNS,
        " ON DUPLICATE KEY UPDATE visits = visits + VALUES(visits), cost = cost + VALUES(cost),"
        " follow_up_cost = follow_up_cost + VALUES(follow_up_cost)");
    return visit_counts(store, query->str, keep, rows, error) && sql_batch_finish(rows, error);
}
