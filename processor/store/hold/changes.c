#include "processor/store/hold/changes.h"

#define IN_PERIOD "tenant_id = ? AND changed_at BETWEEN ? AND ?"

GArray *changes_in(Store *store, const char *tenant_id, Period period, const Hold *hold,
                   GError **error)
{
    Period held = hold != NULL ? hold->changes : (Period){0};
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT changed_at FROM appointment FORCE INDEX (by_change) WHERE " IN_PERIOD
                  " AND changed_at NOT BETWEEN ? AND ? ORDER BY changed_at",
                  VALUES(as_text(tenant_id), as_int(period.from), as_int(period.until),
                         as_int(held.from), as_int(held.until)),
                  error);
    if (rows == NULL)
        return NULL;
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Instant));
    while (sql_next(rows)) {
        Instant at = sql_take_int(rows);
        g_array_append_val(changes, at);
    }
    return changes;
}

bool changes_count_others(Store *store, const char *tenant_id, Period period, int64_t *count,
                          GError **error)
{
    return sql_query_int(
        store->sql,
        "SELECT count(*) FROM appointment FORCE INDEX (by_start) WHERE tenant_id = ? AND start_at "
        "> ? AND is_on AND COALESCE(changed_at, 0) NOT BETWEEN ? AND ?",
        VALUES(as_text(tenant_id), as_time(instant_now()), as_int(period.from),
               as_int(period.until)),
        count, error);
}

bool changes_count_held(Store *store, const Hold *hold, int64_t *count, GError **error)
{
    return sql_query_int(store->sql,
                         "SELECT count(*) FROM appointment FORCE INDEX (by_change) WHERE " IN_PERIOD
                         " AND GREATEST(COALESCE(start_at, 0), start_before) > ?",
                         VALUES(as_text(hold->tenant_id), as_int(hold->changes.from),
                                as_int(hold->changes.until), as_time(instant_now())),
                         count, error);
}

GPtrArray *changes_held_ids(Store *store, const Hold *hold, int64_t *digest, Instant *heard_until,
                            GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT id, CRC32(CONCAT_WS(' ', id, start_at, is_on)), heard_at FROM appointment"
        " FORCE INDEX (by_change) WHERE " IN_PERIOD " ORDER BY id",
        VALUES(as_text(hold->tenant_id), as_int(hold->changes.from), as_int(hold->changes.until)),
        error);
    GPtrArray *ids = rows != NULL ? g_ptr_array_new_with_free_func(g_free) : NULL;
    while (rows != NULL && sql_next(rows)) {
        g_ptr_array_add(ids, g_strdup(sql_take_text(rows)));
        *digest += sql_take_int(rows);
        Instant heard_at = sql_take_int(rows);
        *heard_until = MAX(*heard_until, heard_at);
    }
    return ids;
}

bool changes_accept(Store *store, const GPtrArray *ids, Instant heard_until, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE appointment FORCE INDEX (PRIMARY) SET changed_at = NULL WHERE id IN (?)"
                   " AND heard_at <= ?",
                   VALUES(as_texts(ids), as_int(heard_until)), error);
}
