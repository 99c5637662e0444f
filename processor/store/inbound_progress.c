#include "processor/store/inbound_progress.h"

#include "common/base/text.h"

bool inbound_progress_note_marker(Store *store, Instant at, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE inbound_progress SET caught_up_at = ?, read_through = ?, advanced_at = "
                   "?, unreachable_at = NULL",
                   VALUES(as_time(at), as_time(at), as_time(instant_now())), error);
}

bool inbound_progress_note_empty(Store *store, Instant at, GError **error)
{
    return sql_run(
        store->sql,
        "UPDATE inbound_progress SET read_through = ?, advanced_at = ?, unreachable_at = NULL",
        VALUES(as_time(at), as_time(at)), error);
}

bool inbound_progress_note_unreachable(Store *store, Instant at, GError **error)
{
    return sql_run(store->sql, "UPDATE inbound_progress SET unreachable_at = ?",
                   VALUES(as_time(at)), error);
}

bool inbound_progress_caught_up_at(Store *store, Instant *at, GError **error)
{
    return sql_query_int(store->sql, "SELECT caught_up_at FROM inbound_progress", NULL, at, error);
}

bool inbound_progress_note_servers_down(Store *store, const char *names, GError **error)
{
    return sql_run(store->sql, "UPDATE inbound_progress SET servers_down = ?",
                   VALUES(as_text(names)), error);
}

GPtrArray *inbound_progress_servers_down(Store *store, GError **error)
{
    g_autoptr(GPtrArray) lists = sql_query_texts(
        store->sql, "SELECT servers_down FROM inbound_progress WHERE servers_down IS NOT NULL",
        NULL, error);
    return lists != NULL ? text_split_list(lists->len > 0 ? lists->pdata[0] : NULL) : NULL;
}
