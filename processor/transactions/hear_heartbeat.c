#include "processor/transactions/hear_heartbeat.h"

#include "processor/store/sites.h"

bool hear_heartbeat(Store *store, const char *tenant_id, const Heartbeat *heartbeat, bool caught_up,
                    GError **error)
{
    Site site;
    Tally ours = {0};
    if (!sites_lock(store, tenant_id, &site, error))
        return false;
    if (heartbeat_is_settled(heartbeat) &&
        !sites_read_tally(store, tenant_id, heartbeat->cutoff, &ours, error))
        return false;

    Instant now = instant_now();
    SiteState before = site_state(&site, now);
    site_hear(&site, heartbeat, ours, caught_up, now);
    if (site_state(&site, now) != before)
        STORE_LOG(store, "info", "site", {"tenant", as_text(tenant_id)},
                  {"state", as_text(site_state_name(site_state(&site, now)))});
    return sites_save(store, tenant_id, &site, error);
}
