#include "processor/store/attendance/attendance_counts.h"

#include "common/base/text.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/tenant/catalogue.h"

/* So that no statement runs for long, however large the centre. */
#define TENANTS_AT_ONCE 50

#define KEPT_COLUMNS                                                                           \
    "tenant_id, month, programme_key, arm_key, attendance, returned_after, currency, visits, " \
    "cost, follow_up_cost"
#define SELECT_KIND                                                                       \
    "SELECT a.tenant_id, a.month, COALESCE(a.programme_key, 0), COALESCE(a.arm_key, 0), " \
    "a.attendance, a.returned_after, "

/* A forgotten patient's later events name no programme, and must not count as the clinic's own. */
#define COUNTS "a.attendance IS NOT NULL AND NOT a.forgotten"

/* `condition` is on appointment as a. */
static GString *query_appointments(const char *index, const char *condition)
{
    GString *query = g_string_new(NULL);
    g_string_printf(
        query,
        SELECT_KIND
        "'', count(*), 0, 0 FROM appointment a FORCE INDEX (%s)"
        " WHERE " COUNTS " AND %s GROUP BY 1, 2, 3, 4, 5, 6"
        " UNION ALL " SELECT_KIND
        "t.currency, 0, sum(t.cost_millionths), sum(IF(m.kind = 'missed', t.cost_millionths, 0))"
        " FROM appointment a FORCE INDEX (%s)"
        " STRAIGHT_JOIN attempt t FORCE INDEX (by_appointment) ON t.appointment_id = a.id"
        " STRAIGHT_JOIN message m ON m.id = t.message_id"
        " WHERE " COUNTS " AND %s AND t.currency <> '' AND " ATTEMPT_IS_CHARGED
        " GROUP BY 1, 2, 3, 4, 5, 6, 7",
        index, condition, index, condition);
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

/* No zone's month begins a day or more before UTC's. */
static Instant earliest_start(int month)
{
    g_autoptr(GDateTime) first = g_date_time_new_utc(month / 100, month % 100, 1, 0, 0, 0);
    return first != NULL ? g_date_time_to_unix(first) * SECOND - DAY : NEVER;
}

/* One statement, so that an appointment that is erased meanwhile counts once. */
static bool list_some(Store *store, CountFilter filter, CountVisitor *visit, void *context,
                      GError **error)
{
    Instant since = earliest_start(filter.first_month);
    g_autoptr(GString) live = g_string_new("a.keeping = 0 AND NOT a.counted");
    sql_append(store->sql, live,
               filter.ripe_only ? " AND a.verdict_at <= ?" : " AND a.start_at <= ?",
               VALUES(as_time(instant_now())));
    sql_append_given(store->sql, live, " AND a.start_at >= ?", as_time(since));
    append_filter(store->sql, live, filter);
    g_autoptr(GString) query =
        query_appointments(since != NEVER ? "by_tenant, by_start" : "by_tenant", live->str);
    g_string_append(query, " UNION ALL SELECT " KEPT_COLUMNS " FROM attendance_count a WHERE 1");
    append_filter(store->sql, query, filter);
    return visit_counts(store, query->str, visit, context, error);
}

bool attendance_counts_list(Store *store, CountFilter filter, CountVisitor *visit, void *context,
                            GError **error)
{
    g_autoptr(GPtrArray) all = filter.tenant_ids == NULL ? catalogue_all_ids(store) : NULL;
    const GPtrArray *tenant_ids = filter.tenant_ids != NULL ? filter.tenant_ids : all;
    for (guint first = 0; first < tenant_ids->len; first += TENANTS_AT_ONCE) {
        g_autoptr(GPtrArray) some = text_slice(tenant_ids, first, TENANTS_AT_ONCE);
        filter.tenant_ids = some;
        if (!list_some(store, filter, visit, context, error))
            return false;
    }
    return true;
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
    g_autoptr(GString) query = query_appointments("PRIMARY", these->str);
    g_autoptr(SqlBatch) rows = sql_insert_new(
        store->sql, "attendance_count", KEPT_COLUMNS,
        " ON DUPLICATE KEY UPDATE visits = visits + VALUES(visits), cost = cost + VALUES(cost),"
        " follow_up_cost = follow_up_cost + VALUES(follow_up_cost)");
    return visit_counts(store, query->str, keep, rows, error) && sql_batch_finish(rows, error);
}
