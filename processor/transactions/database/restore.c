#include "processor/transactions/database/restore.h"

#include "processor/rules/plan/plan_restore.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/database/journal.h"
#include "processor/store/hold/holds.h"
#include "processor/store/message/announcements.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"

bool restore_begin(Store *store, Instant moment, RestoreDoubt *doubt, GError **error)
{
    JournalPosition position;
    if (!journal_lock_position(store, &position, error))
        return false;
    g_autoptr(GArray) holds = holds_read(store, error);
    if (holds == NULL)
        return false;
    /* Roles have run since the restore, and planned notices for changes that may be old news. */
    bool has_run = hold_find(holds, HOLD_OF_CENTRE, HOLD_RESTORE) != NULL;
    *doubt = has_run ? DOUBT_NOTICES_TOO : DOUBT_WHAT_WAS_DUE;
    position.restore_announced = true;
    position.replay_wanted = true;
    return holds_raise(store, HOLD_OF_CENTRE, HOLD_RESTORE, error) &&
           journal_save_position(store, &position, error) &&
           store_note_restore(store, moment, error);
}

bool restore_end(Store *store, GError **error)
{
    return sites_want_resync(store, NULL, error) &&
           holds_lift(store, &(Hold){.cause = HOLD_RESTORE}, error);
}

bool restore_doubt_batch(Store *store, const GPtrArray *ids, RestoreDoubt doubt, int64_t *marked,
                         GError **error)
{
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    if (appointments == NULL)
        return false;
    const GPtrArray *all = appointments_all(appointments);
    *marked = 0;
    for (guint i = 0; i < all->len; i++)
        *marked += plan_after_restore(all->pdata[i], store->restored_at, doubt);
    return appointments_save(appointments, error);
}

bool restore_doubt_closure(Store *store, const Id *announcement_id, int64_t *marked, GError **error)
{
    g_autoptr(Announcement) announcement = announcements_find(store, announcement_id->text, error);
    if (announcement == NULL)
        return false;
    *marked = 0;
    const Tenant *tenant = catalogue_tenant(store, announcement->tenant_id, NULL);
    if (tenant == NULL || announcement->restored_at == NEVER)
        return true;
    g_autoptr(GPtrArray) ids = search_ids_of_day(store, tenant, announcement->day, NULL, error);
    g_autoptr(Appointments) visits = ids != NULL ? appointments_lock(store, ids, error) : NULL;
    if (visits == NULL)
        return false;
    const GPtrArray *all = appointments_all(visits);
    for (guint i = 0; i < all->len; i++)
        *marked += plan_closure_after_restore(all->pdata[i], announcement, instant_now());
    return appointments_save(visits, error);
}
