#include "processor/store/hold/inbound_progress.h"

#include "common/base/text.h"

bool inbound_progress_read(Store *store, InboundProgress *progress, GError **error)
{
    *progress = (InboundProgress){0};
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT id, caught_up_at, read_through, advanced_at, unreachable_at, sorted_at"
                  " FROM inbound_progress WHERE id BETWEEN ? AND ? ORDER BY id",
                  VALUES(as_int(FIRST_SHARD), as_int(SHARD_LIMIT)), error);
    while (rows != NULL && sql_next(rows)) {
        progress->count = (int)sql_take_int(rows);
        ShardProgress *shard = &progress->shards[progress->count];
        shard->caught_up_at = sql_take_int(rows);
        shard->read_through = sql_take_int(rows);
        shard->advanced_at = sql_take_int(rows);
        shard->unreachable_at = sql_take_int(rows);
        if (progress->count == FIRST_SHARD)
            progress->sorted_at = sql_take_int(rows);
    }
    return rows != NULL;
}

bool inbound_progress_note_marker(Store *store, int shard, Instant at, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE inbound_progress SET caught_up_at = ?, read_through = ?,"
                   " advanced_at = ?, unreachable_at = NULL WHERE id = ?",
                   VALUES(as_time(at), as_time(at), as_time(instant_now()), as_int(shard)), error);
}

bool inbound_progress_note_empty(Store *store, ShardSet shards, Instant at, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE inbound_progress SET read_through = ?, advanced_at = ?,"
                   " unreachable_at = NULL WHERE 1 << id & ?",
                   VALUES(as_time(at), as_time(at), as_int(shards)), error);
}

bool inbound_progress_note_unreachable(Store *store, ShardSet shards, Instant at, GError **error)
{
    return sql_run(store->sql, "UPDATE inbound_progress SET unreachable_at = ? WHERE 1 << id & ?",
                   VALUES(as_time(at), as_int(shards)), error);
}

bool inbound_progress_note_sorted(Store *store, Instant at, GError **error)
{
    return sql_run(store->sql, "UPDATE inbound_progress SET sorted_at = ? WHERE id = ?",
                   VALUES(as_time(at), as_int(FIRST_SHARD)), error);
}

/* A new shard has had no event, so it is as far along as the first. */
bool inbound_progress_deal(Store *store, int64_t *shard, GError **error)
{
    return sql_query_int(store->sql,
                         "SELECT number FROM (SELECT id AS number FROM inbound_progress UNION"
                         " SELECT LEAST(max(id) + 1, ?) FROM inbound_progress) shards"
                         " LEFT JOIN (SELECT shard, count(*) AS tenants FROM tenant GROUP BY shard)"
                         " dealt ON shard = number ORDER BY tenants, number LIMIT 1",
                         VALUES(as_int(SHARD_LIMIT)), shard, error) &&
           (*shard <= store->shards ||
            sql_run(store->sql,
                    "INSERT IGNORE INTO inbound_progress (id, caught_up_at, read_through,"
                    " advanced_at) SELECT ?, caught_up_at, read_through, advanced_at"
                    " FROM inbound_progress WHERE id = ?",
                    VALUES(as_int(*shard), as_int(FIRST_SHARD)), error));
}

bool inbound_progress_note_servers_down(Store *store, const char *names, GError **error)
{
    return sql_run(store->sql, "UPDATE inbound_progress SET servers_down = ? WHERE id = ?",
                   VALUES(as_text(names), as_int(FIRST_SHARD)), error);
}

GPtrArray *inbound_progress_servers_down(Store *store, GError **error)
{
    g_autoptr(GPtrArray) lists = sql_query_texts(
        store->sql, "SELECT servers_down FROM inbound_progress WHERE servers_down IS NOT NULL",
        NULL, error);
    return lists != NULL ? text_split_list(lists->len > 0 ? lists->pdata[0] : NULL) : NULL;
}
