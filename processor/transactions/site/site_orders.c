#include "processor/transactions/site/site_orders.h"

#include "common/base/text.h"
#include "common/protocol/envelope.h"
#include "common/protocol/routing.h"
#include "common/protocol/site_command.h"
#include "processor/rules/site/site_terms.h"
#include "processor/store/site/sites.h"
#include "processor/store/site/tallies.h"
#include "processor/store/tenant/catalogue.h"

void site_order_clear(SiteOrder *order)
{
    g_free(order->tenant_id);
    g_clear_pointer(&order->terms, g_bytes_unref);
    g_clear_pointer(&order->uuids, g_ptr_array_unref);
    *order = (SiteOrder){0};
}

/* In the middle of a rotation, only the site's heartbeat tells which key it has. */
GBytes *site_order_seal(const Tenant *tenant, const Site *site, GBytes *plain)
{
    const GArray *keys = tenant->credentials.keys;
    g_autofree char *sealed_as = routing_key_format(tenant->id, CANCEL_SEALED_AS);
    for (guint i = 0; i < keys->len; i++) {
        const Key *key = &g_array_index(keys, Key, i);
        if (text_equal(envelope_key_id(key).text, site->last.key_id.text))
            return envelope_seal(key, sealed_as, plain);
    }
    return g_bytes_ref(plain);
}

static GBytes *terms_command(const Tenant *tenant, const Site *site)
{
    g_auto(Terms) terms = site_terms(tenant, site);
    g_autoptr(GBytes) plain = terms_format(&terms);
    return site_order_seal(tenant, site, plain);
}

static bool read_resync(Store *store, const Site *site, SiteOrder *order, GError **error)
{
    /* A site whose clock is behind counts from further back than we would. */
    Instant its_cutoff = site->last.cutoff != NEVER ? site->last.cutoff : INSTANT_MAX;
    Instant since = MIN(instant_now() - DAY, its_cutoff);
    order->uuids = sites_live_uuids(store, order->tenant_id, since, error);
    return order->uuids != NULL &&
           sites_newest_version(store, order->tenant_id, &order->floor, error);
}

bool site_order_begin(Store *store, SiteOrder *order, GError **error)
{
    site_order_clear(order);
    g_autoptr(GPtrArray) ids = sites_pick_owed(store, error);
    if (ids == NULL || ids->len == 0)
        return ids != NULL;
    order->tenant_id = g_strdup(ids->pdata[0]);
    Site site;
    if (!sites_read_one(store, order->tenant_id, &site, error))
        return false;
    const Tenant *tenant = catalogue_tenant(store, order->tenant_id, NULL);
    if (site.terms_wanted && tenant != NULL)
        order->terms = terms_command(tenant, &site);
    return !site.resync_wanted || read_resync(store, &site, order, error);
}

static bool end_terms(Store *store, const SiteOrder *order, GError **error)
{
    if (order->terms_put_off)
        return sites_put_off_terms(store, order->tenant_id, error);
    STORE_LOG(store, "info", "terms.sent", {"tenant", as_text(order->tenant_id)});
    return sites_note_terms_sent(store, order->tenant_id, error);
}

static bool end_resync(Store *store, const SiteOrder *order, GError **error)
{
    STORE_LOG(store, "info", "resync.requested", {"tenant", as_text(order->tenant_id)},
              {"appointments", as_int(order->uuids->len)});
    /* In case the fault is in the centre's own tally. */
    return tallies_drop(store, order->tenant_id, error) &&
           sites_note_resync_sent(store, order->tenant_id, error);
}

bool site_order_end(Store *store, const SiteOrder *order, GError **error)
{
    return (order->terms == NULL || end_terms(store, order, error)) &&
           (order->uuids == NULL || end_resync(store, order, error));
}
