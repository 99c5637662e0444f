#include "processor/store/sending/recalls.h"

#include "processor/store/message/message_rows.h"

#define IS_HANDED_OVER " state IN ('sent', 'unknown') "

GArray *recalls_lock_due(Store *store, int64_t limit, GError **error)
{
    return message_rows_select(store->sql,
                               "FORCE INDEX (by_wake) WHERE" IS_HANDED_OVER
                               "AND wake_at BETWEEN 1 AND ? LIMIT ? FOR UPDATE SKIP LOCKED",
                               VALUES(as_time(instant_now()), as_int(limit)), error);
}

bool recalls_try_at(Store *store, const Message *message, Instant at, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE message SET wake_at = ? WHERE id = ? AND attempts = ?"
                   " AND wake_at > 0 AND" IS_HANDED_OVER,
                   VALUES(as_time(at), as_text(message->id.text), as_int(message->attempts)),
                   error);
}
