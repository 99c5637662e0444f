#include "processor/transactions/replay_rejected.h"

#include "processor/store/rejected.h"
#include "processor/transactions/ingest.h"

bool replay_rejected(Store *store, const GPtrArray *ids, Replayed *replayed, GError **error)
{
    g_autoptr(GPtrArray) arrivals = rejected_read(store, ids, error);
    if (arrivals == NULL)
        return false;
    replayed->found = arrivals->len;
    return rejected_remove(store, ids, error) &&
           ingest(store, arrivals, INGEST_REPLAY, &replayed->refused, error);
}
