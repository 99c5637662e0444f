#include "processor/transactions/restore.h"

#include "processor/rules/plan/plan_restore.h"
#include "processor/store/appointments.h"
#include "processor/store/sites.h"

bool restore_begin(Store *store, Instant moment, GError **error)
{
    return store_note_restore(store, moment, error) && sites_want_resync(store, NULL, error);
}

bool restore_doubt_batch(Store *store, const GPtrArray *ids, int64_t *marked, GError **error)
{
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    if (appointments == NULL)
        return false;
    const GPtrArray *all = appointments_all(appointments);
    *marked = 0;
    for (guint i = 0; i < all->len; i++)
        *marked += plan_after_restore(all->pdata[i], store->restored_at, DOUBT_WHAT_WAS_DUE);
    return appointments_save(appointments, error);
}
