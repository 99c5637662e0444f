#include "processor/store/database/saved_queues.h"

bool saved_queues_note(Store *store, bool are_waiting, GError **error)
{
    return sql_run(store->sql, "UPDATE clinicwire SET has_saved_queues = ?",
                   VALUES(as_bool(are_waiting)), error);
}

bool saved_queues_are_waiting(Store *store, bool *are_waiting, GError **error)
{
    int64_t found = 0;
    bool is_read =
        sql_query_int(store->sql, "SELECT has_saved_queues FROM clinicwire", NULL, &found, error);
    *are_waiting = found != 0;
    return is_read;
}
