#include "processor/transactions/site/hear_sites.h"

#include "common/base/text.h"
#include "processor/rules/site/site_terms.h"
#include "processor/store/attendance/evidence.h"
#include "processor/store/hold/changes.h"
#include "processor/store/hold/holds.h"
#include "processor/store/site/sites.h"
#include "processor/store/site/tallies.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/site/inspection.h"

static bool is_word_from_site(const SiteNews *news, const Inspection *each)
{
    /* One that names no agent is `clinicwire-agent check` trying its routing key. */
    bool is_heartbeat =
        news->is_live && each->is_heartbeat && each->heartbeat.agent_id.text[0] != '\0';
    return (is_heartbeat || each->event != NULL) && !each->tenant->removing;
}

static void hear_clock(const Doubts *doubts, Site *site, Instant clock, bool is_current)
{
    if (doubts_stop_erasing(doubts))
        site_witness_clock(site, clock - doubts->now, is_current,
                           centre_clock_jump(&doubts->clock, doubts->now));
    else if (is_current)
        site_hear_clock(site, clock - doubts->now);
}

/* Only a site's last word is compared, since a tally from before a later word is old. */
static GHashTable *read_tallies(Store *store, GHashTable *last_words, GError **error)
{
    g_autoptr(GHashTable) requests = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    GHashTableIter each;
    void *value = NULL;
    g_hash_table_iter_init(&each, last_words);
    while (g_hash_table_iter_next(&each, NULL, &value)) {
        const Inspection *last = value;
        const TallyRequest request = {.cutoff = last->heartbeat.cutoff};
        if (last->is_heartbeat && heartbeat_is_settled(&last->heartbeat))
            g_hash_table_insert(requests, last->tenant->id, g_memdup2(&request, sizeof request));
    }
    return tallies_read(store, requests, error) ? g_steal_pointer(&requests) : NULL;
}

static void hear_heartbeat(Store *store, const SiteNews *news, const Inspection *each,
                           const TallyRequest *ours, Site *site)
{
    Instant now = news->doubts->now;
    SiteState before = site_state(site, now);
    site_hear(site, &each->heartbeat, ours != NULL ? &ours->tally : NULL, now);
    g_auto(Terms) terms = site_terms(each->tenant, site);
    site_compare_terms(site, terms_id(&terms), now);
    hear_clock(news->doubts, site, each->heartbeat.clock, news->caught_up);
    if (site_state(site, now) != before)
        STORE_LOG(store, "info", "site", {"tenant", as_text(each->tenant->id)},
                  {"state", as_text(site_state_name(site_state(site, now)))});
}

static bool hear_each(Store *store, const SiteNews *news, GHashTable *last_words, GHashTable *sites,
                      GError **error)
{
    g_autoptr(GHashTable) tallies = read_tallies(store, last_words, error);
    if (tallies == NULL)
        return false;
    g_autoptr(GHashTable) compared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < news->inspections->len; i++) {
        const Inspection *each = &g_array_index(news->inspections, Inspection, i);
        if (!is_word_from_site(news, each))
            continue;
        char *tenant_id = each->tenant->id;
        Site *site = g_hash_table_lookup(sites, tenant_id);
        bool is_last = g_hash_table_lookup(last_words, tenant_id) == each;
        const TallyRequest *ours = is_last ? g_hash_table_lookup(tallies, tenant_id) : NULL;
        if (each->event == NULL)
            hear_heartbeat(store, news, each, ours, site);
        if (ours != NULL)
            g_hash_table_insert(compared, tenant_id, site);
        if (each->event != NULL)
            site_hear_event(site, news->is_live && each->event->sequence != 0, news->doubts->now);
        if (each->event != NULL && news->is_live)
            hear_clock(news->doubts, site, zone_resolve(each->tenant->zone, each->event->timestamp),
                       false);
    }
    return evidence_wake_sites(store, compared, error);
}

/* Around those of the tenant's changes in this batch that the hold, or NULL, does not cover. */
static Period period_to_search(const SiteNews *news, const Tenant *tenant, const Hold *hold)
{
    Period period = {.from = INSTANT_MAX};
    for (guint i = 0; i < news->changes->len; i++) {
        const VisitChange *change = &g_array_index(news->changes, VisitChange, i);
        if (change->tenant != tenant || change->changed_at == NEVER ||
            mass_change_covers(hold, change->changed_at))
            continue;
        period.from = MIN(period.from, MAX(change->changed_at - MASS_CHANGE_WINDOW, 1));
        period.until = MAX(period.until, change->changed_at + MASS_CHANGE_WINDOW);
    }
    return period;
}

static bool look_for_mass_change(Store *store, const SiteNews *news, const Tenant *tenant,
                                 const Hold *stored, GError **error)
{
    Period period = period_to_search(news, tenant, stored);
    if (period.until == NEVER)
        return true;
    g_autoptr(GArray) changes = changes_in(store, tenant->id, period, stored, error);
    if (changes == NULL || changes->len < tenant->mass_change_visits)
        return changes != NULL;
    int64_t others = 0;
    if (!changes_count_others(store, tenant->id, period, &others, error))
        return false;
    Period found = mass_change_find(tenant, changes, others);
    if (found.until == NEVER)
        return true;

    Hold hold = stored != NULL ? *stored : (Hold){.cause = HOLD_MASS_CHANGE};
    g_strlcpy(hold.tenant_id, tenant->id, sizeof hold.tenant_id);
    mass_change_widen(&hold, found);
    hold.visits = MAX(hold.visits, changes->len);
    return holds_raise(store, tenant->id, HOLD_MASS_CHANGE, error) &&
           holds_save(store, &hold, error);
}

/* They are read under the sites' locks, since whoever lifts a site's hold has its lock. */
static bool set_holds(Store *store, const SiteNews *news, const GPtrArray *ids, GHashTable *sites,
                      GError **error)
{
    g_autoptr(GArray) holds = holds_read(store, error);
    for (guint i = 0; holds != NULL && i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(store, ids->pdata[i], NULL);
        if (!holds_follow_site(store, holds, tenant->id, sites_find(sites, tenant->id),
                               news->doubts->now, error) ||
            !look_for_mass_change(store, news, tenant,
                                  hold_find(holds, tenant->id, HOLD_MASS_CHANGE), error))
            return false;
    }
    return holds != NULL;
}

bool hear_sites(Store *store, const SiteNews *news, GError **error)
{
    g_autoptr(GHashTable) last_words = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < news->inspections->len; i++) {
        Inspection *each = &g_array_index(news->inspections, Inspection, i);
        if (is_word_from_site(news, each))
            g_hash_table_insert(last_words, each->tenant->id, each);
    }
    g_autoptr(GPtrArray) ids = text_sorted_keys(last_words);
    if (ids->len == 0)
        return true;
    g_autoptr(GHashTable) sites = sites_lock(store, ids, error);
    if (sites == NULL || !hear_each(store, news, last_words, sites, error))
        return false;
    for (guint i = 0; i < news->changes->len; i++) {
        Site *site =
            g_hash_table_lookup(sites, g_array_index(news->changes, VisitChange, i).tenant->id);
        change_run_extend(&site->changes, instant_now());
    }
    return sites_save(store, sites, error) && set_holds(store, news, ids, sites, error);
}
