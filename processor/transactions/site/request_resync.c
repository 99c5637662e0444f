#include "processor/transactions/site/request_resync.h"

#include "common/base/text.h"
#include "processor/store/site/sites.h"
#include "processor/store/site/tallies.h"

void resync_order_clear(ResyncOrder *order)
{
    text_replace(&order->tenant_id, NULL);
    g_clear_pointer(&order->uuids, g_ptr_array_unref);
}

bool request_resync_begin(Store *store, ResyncOrder *order, GError **error)
{
    resync_order_clear(order);
    g_autoptr(GPtrArray) ids = sites_pick_for_resync(store, error);
    if (ids == NULL || ids->len == 0)
        return ids != NULL;
    order->tenant_id = g_strdup(ids->pdata[0]);
    Site site;
    if (!sites_read_one(store, order->tenant_id, &site, error))
        return false;

    /* A site whose clock is behind counts from further back than we would. */
    Instant its_cutoff = site.last.cutoff != NEVER ? site.last.cutoff : INSTANT_MAX;
    Instant since = MIN(instant_now() - DAY, its_cutoff);
    order->uuids = sites_live_uuids(store, order->tenant_id, since, error);
    return order->uuids != NULL &&
           sites_newest_version(store, order->tenant_id, &order->floor, error);
}

bool request_resync_end(Store *store, const ResyncOrder *order, GError **error)
{
    STORE_LOG(store, "info", "resync.requested", {"tenant", as_text(order->tenant_id)},
              {"appointments", as_int(order->uuids->len)});
    /* In case the fault is in the centre's own tally. */
    return tallies_drop(store, order->tenant_id, error) &&
           sites_note_resync_sent(store, order->tenant_id, error);
}
