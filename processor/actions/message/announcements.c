#include "processor/actions/message/announcements.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/hold/holds.h"
#include "processor/store/message/announcements.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/plan/replan.h"

static bool begin(Store *store, const Announcement *announcement, const char *detail,
                  GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, announcement->tenant_id, error);
    if (tenant == NULL)
        return false;
    if (tenant->removing)
        return fail(error, ERROR_INVALID, "%s is being removed, and sends nothing", tenant->id);
    Instant noon = zone_from_wall(tenant->zone, announcement->day + DAY / 2);
    bool is_closed = calendar_pause_around(&tenant->pause_dates, tenant->zone, noon).until != NEVER;
    return announcements_save(store, announcement, is_closed, error) &&
           audit_add(store, "announce", tenant->id, detail, error);
}

static bool add_messages(Store *store, const Id *id, const GPtrArray *appointment_ids,
                         GError **error)
{
    g_autoptr(Appointments) appointments = appointments_lock(store, appointment_ids, error);
    /* As it is now, since someone may have withdrawn it between two batches. */
    g_autoptr(Announcement) announcement =
        appointments != NULL ? announcements_find(store, id->text, error) : NULL;
    g_auto(Doubts) doubts = {0};
    if (announcement == NULL || !holds_read_doubts(store, &doubts, error))
        return false;
    const GPtrArray *all = appointments_all(appointments);
    for (guint i = 0; i < all->len; i++)
        plan_announce(all->pdata[i], announcement, doubts_planning_time(&doubts));
    return appointments_save(appointments, error);
}

static bool mark_withdrawn(Store *store, const Announcement *announcement, GError **error)
{
    const Id *id = &announcement->id;
    return announcements_mark_withdrawn(store, id, error) &&
           audit_add(store, "announce withdraw", announcement->tenant_id, id->text, error);
}

bool announce_to_all(Store *store, const Announcement *announcement, const GPtrArray *ids,
                     const char *detail, GError **error)
{
    if (!STORE_TRANSACT(store, error, begin, announcement, detail))
        return false;
    for (guint start = 0; start < ids->len; start += APPOINTMENT_BATCH) {
        g_autoptr(GPtrArray) slice = text_slice(ids, start, APPOINTMENT_BATCH);
        progress_show("Appointments", start, ids->len);
        if (!STORE_TRANSACT(store, error, add_messages, &announcement->id, slice))
            return fail_advising(error, "then run this again, which sends nothing twice");
    }
    progress_end();
    return true;
}

bool announce_withdraw(Store *store, const Announcement *announcement, GError **error)
{
    if (!STORE_TRANSACT(store, error, mark_withdrawn, announcement))
        return false;
    g_autoptr(GPtrArray) ids = announcements_appointment_ids(store, &announcement->id, error);
    for (guint start = 0; ids != NULL && start < ids->len; start += APPOINTMENT_BATCH) {
        g_autoptr(GPtrArray) slice = text_slice(ids, start, APPOINTMENT_BATCH);
        if (!STORE_TRANSACT(store, error, replan_ids, slice))
            return false;
    }
    return ids != NULL;
}
