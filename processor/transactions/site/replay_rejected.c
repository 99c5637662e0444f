#include "processor/transactions/site/replay_rejected.h"

#include "processor/store/site/rejected.h"
#include "processor/transactions/site/ingest_storable.h"

bool replay_rejected(Store *store, const GPtrArray *ids, Replayed *replayed, GError **error)
{
    g_autoptr(GPtrArray) arrivals = rejected_read(store, ids, error);
    if (arrivals == NULL)
        return false;
    replayed->found = arrivals->len;
    if (!rejected_remove(store, ids, error))
        return false;
    if (sql_matched(store->sql) != arrivals->len)
        return fail(error, ERROR_CONFLICT, "someone else is dealing with those events");
    return ingest_storable(store, arrivals, INGEST_REPLAY, &replayed->refused, error);
}

bool replay_rejected_of_mended(Store *store, bool *more, GError **error)
{
    g_autoptr(GPtrArray) ids = rejected_lock_of_mended(store, REPLAY_BATCH, error);
    Replayed replayed;
    *more = ids != NULL && ids->len == REPLAY_BATCH;
    return ids != NULL && (ids->len == 0 || replay_rejected(store, ids, &replayed, error));
}
