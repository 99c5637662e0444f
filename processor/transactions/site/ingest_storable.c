#include "processor/transactions/site/ingest_storable.h"

#include "processor/queues/arrival.h"

typedef struct {
    Store *store;
    const GPtrArray *arrivals;
    IngestMode mode;
    int64_t refused;
} Intake;

/* If the database will not have them, *refusal says why and nothing has changed. */
static bool offer(Intake *intake, guint start, guint count, GError **refusal, GError **error)
{
    g_autoptr(GPtrArray) some = g_ptr_array_sized_new(count);
    for (guint i = start; i < start + count; i++)
        g_ptr_array_add(some, intake->arrivals->pdata[i]);
    StorePart part;
    int64_t refused = 0;
    g_clear_error(refusal);
    if (!store_part_begin(intake->store, &part, error))
        return false;
    if (ingest(intake->store, some, intake->mode, &refused, refusal))
        intake->refused += refused;
    return store_part_end(intake->store, &part, *refusal, error);
}

static bool reject(Intake *intake, guint index, const GError *refusal, GError **error)
{
    Arrival marked = *(const Arrival *)intake->arrivals->pdata[index];
    marked.unstorable = refusal->message;
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, &marked);
    int64_t refused = 0;
    bool kept = ingest(intake->store, one, intake->mode, &refused, error);
    intake->refused += refused;
    return kept;
}

bool ingest_storable(Store *store, const GPtrArray *arrivals, IngestMode mode, int64_t *refused,
                     GError **error)
{
    Intake intake = {store, arrivals, mode, 0};
    guint stride = arrivals->len;
    for (guint done = 0; done < arrivals->len;) {
        guint count = MIN(stride, arrivals->len - done);
        g_autoptr(GError) refusal = NULL;
        if (!offer(&intake, done, count, &refusal, error))
            return false;
        if (refusal != NULL && count > 1) {
            stride = count / 2;
            continue;
        }
        /* A key that was taken may only mean that another process stored the row first. */
        if (error_is(refusal, ERROR_DUPLICATE) && !offer(&intake, done, 1, &refusal, error))
            return false;
        if (refusal != NULL && !reject(&intake, done, refusal, error))
            return false;
        done += count;
        stride = refusal == NULL ? 2 * count : 1;
    }
    *refused = intake.refused;
    return true;
}
