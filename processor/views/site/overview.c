#include "processor/views/site/overview.h"

#include "common/base/text.h"
#include "processor/rules/programme/privacy.h"
#include "processor/rules/sending/budget.h"
#include "processor/store/contact/shared_phones.h"
#include "processor/store/hold/holds.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/site/site_findings.h"

#include <inttypes.h>

bool overview_take(Overview *overview, Store *store, const GPtrArray *tenant_ids, GError **error)
{
    /* MariaDB takes longer over a list of thousands than over reading everyone's. */
    const GPtrArray *only =
        tenant_ids->len > g_hash_table_size(store->tenants) / 2 ? NULL : tenant_ids;
    overview->store = store;
    overview->limits = send_limits_read(store, tenant_ids, error);
    overview->sites = overview->limits != NULL ? sites_read(store, only, error) : NULL;
    overview->holds = overview->sites != NULL ? holds_read(store, error) : NULL;
    overview->shared_phones =
        overview->holds != NULL ? shared_phones_count(store, only, error) : NULL;
    return overview->shared_phones != NULL &&
           inbound_progress_read(store, &overview->inbound, error);
}

void overview_clear(Overview *overview)
{
    send_limits_free(overview->limits);
    g_clear_pointer(&overview->sites, g_hash_table_unref);
    g_clear_pointer(&overview->holds, g_array_unref);
    g_clear_pointer(&overview->shared_phones, g_hash_table_unref);
}

Instant overview_caught_up_at(const Overview *overview, int shard)
{
    return shard_progress(&overview->inbound, shard).caught_up_at;
}

int64_t overview_shared_phones(const Overview *overview, const char *tenant_id)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(overview->shared_phones, tenant_id));
}

/* Why the site is in a bad state. NULL if it is not, or if its own words are among its findings. */
static char *cause_of(const Site *site, Instant caught_up_at)
{
    const Heartbeat *last = &site->last;
    SiteState state = site_state(site, caught_up_at);
    if (state == SITE_SILENT && !site_is_speaking(site, caught_up_at))
        return g_strdup_printf("nothing heard for %s",
                               duration_describe(caught_up_at - site->heard_at).text);
    if (last->read_problem[0] != '\0')
        return NULL;
    if (!site_reads_openmrs(site))
        return g_strdup("has not read OpenMRS lately; see `clinicwire-agent status` there");
    if (last->backlog > 0)
        return g_strdup_printf("%" PRId64 " changes are still to come", last->backlog);
    if (site->mismatches > 0)
        return g_strdup("its appointments differ from the centre's, which will ask for them all");
    return state == SITE_BEHIND && last->held_back == 0 ? g_strdup("a resync is under way") : NULL;
}

/* A clinic's totals, less what the reader sees, would count its private patients. */
static bool shows_totals(const Overview *overview, const Tenant *tenant)
{
    const Access *reader = overview->reader;
    if (reader == NULL || reader->role == ROLE_OPERATOR)
        return true;
    g_autoptr(GPtrArray) hidden = privacy_hidden_filings(tenant, reader->programmes);
    return hidden->len == 0;
}

typedef struct {
    GPtrArray *words;
    GPtrArray *codes; /* for each, a word that a page can translate, or an empty one */
} Warnings;

static void warnings_clear(Warnings *warnings)
{
    g_ptr_array_unref(warnings->words);
    g_ptr_array_unref(warnings->codes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Warnings, warnings_clear)

/* Takes the words. */
static void warn_as(Warnings *warnings, const char *code, char *words)
{
    g_ptr_array_add(warnings->words, words);
    g_ptr_array_add(warnings->codes, (char *)(code != NULL ? code : ""));
}

static void warn_of(Warnings *warnings, char *words)
{
    warn_as(warnings, NULL, words);
}

static void warn_of_finding(const SetupWarning *finding, void *warnings)
{
    warn_as(warnings, finding->code, g_strdup(finding->words));
}

static void add_doubts(Warnings *warnings, const Overview *overview, const Tenant *tenant,
                       const Site *site)
{
    char *cause = cause_of(site, overview_caught_up_at(overview, tenant->shard));
    if (cause != NULL)
        warn_of(warnings, cause);
    site_findings_list(site, shows_totals(overview, tenant), warn_of_finding, warnings);
    for (HoldCause each = 0; each < HOLD_CAUSE_COUNT; each++) {
        const Hold *hold = hold_find(overview->holds, tenant->id, each);
        if (hold != NULL && !hold->released)
            warn_of(warnings, g_strconcat("hold: ", hold_cause_name(each), NULL));
    }
    int64_t shared = overview_shared_phones(overview, tenant->id);
    if (shared > 0)
        warn_of(warnings,
                g_strdup_printf("%" PRId64 " shared numbers get nothing; see `clinicwire phones`",
                                shared));
}

static Warnings warnings_for(const Overview *overview, const Tenant *tenant, const Site *site,
                             int64_t segments)
{
    Warnings warnings = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new()};
    int64_t budget = tenant->monthly_budget;
    if (tenant->problem != NULL)
        warn_of(&warnings, g_strdup(tenant->problem));
    if (site_has_wrong_clock(site))
        warn_of(&warnings, g_strdup_printf("wrong clock: %s %s",
                                           duration_describe(ABS(site->clock_error)).text,
                                           site->clock_error > 0 ? "ahead" : "behind"));
    if (site_has_two_agents(site))
        warn_of(&warnings, g_strdup("two agents are running"));
    if (site->last.held_back > 0)
        warn_of(&warnings, g_strdup_printf("%" PRId64 " vanished appointments held back",
                                           site->last.held_back));
    if (budget_is_low(tenant, segments))
        warn_of(&warnings, shows_totals(overview, tenant)
                               ? g_strdup_printf("budget: %" PRId64 " of %" PRId64 " segments used",
                                                 segments, budget)
                               : g_strdup("budget: nearly used"));
    if (tenant_is_paused(tenant, instant_now()))
        warn_as(&warnings, "paused", g_strdup("paused"));
    add_doubts(&warnings, overview, tenant, site);
    return warnings;
}

/* The one that most concerns its staff, as a word that a page can translate. */
static const char *cause_name(const Site *site, Instant caught_up_at)
{
    SiteState state = site_state(site, caught_up_at);
    if (site_has_two_agents(site))
        return "two_agents";
    if (state == SITE_SILENT && !site_is_speaking(site, caught_up_at))
        return "silent";
    if (!site_reads_openmrs(site))
        return "cannot_read";
    return state < SITE_NEVER_CONNECTED ? site_state_name(state) : site_findings_cause(site);
}

/* A pause is listed among the warnings, but somebody chose it. */
static bool has_trouble(const Tenant *tenant, const GPtrArray *warnings)
{
    return warnings->len > (tenant_is_paused(tenant, instant_now()) ? 1 : 0);
}

static void add_site(RowSink sink, const Overview *overview, const Tenant *tenant)
{
    const Site *site = sites_find(overview->sites, tenant->id);
    const Heartbeat *last = &site->last;
    int64_t segments = send_limits_segments_used(overview->limits, tenant);
    g_auto(Warnings) warnings = warnings_for(overview, tenant, site, segments);
    bool has_totals = shows_totals(overview, tenant);
    SINK_ROW(sink, {"tenantId", as_text(tenant->id)},
             {"name", as_text(tenant_display_name(tenant))},
             {"state", as_text(tenant->problem != NULL
                                   ? "set_aside"
                                   : site_state_name(site_state(
                                         site, overview_caught_up_at(overview, tenant->shard))))},
             {"heardAt", as_time(MAX(site->heard_at, site->last_event_at))},
             {"backlog", as_int(last->backlog)}, {"heldBack", as_int(last->held_back)},
             {"upcoming", has_totals ? as_int(last->tally.count) : as_text(NULL)},
             {"lastRead", as_time(last->last_read)},
             {"version", as_text(last->version[0] != '\0' ? last->version : NULL)},
             {"distribution", as_text(text_or_null(last->distribution))},
             {"returnDates", as_text(return_date_use_name(last->return_dates))},
             {"returnDatesFound", has_totals ? as_int(last->return_dates_found) : as_text(NULL)},
             {"timesInDoubt", has_totals ? as_int(last->times_in_doubt) : as_text(NULL)},
             {"wrongClock", as_bool(site_has_wrong_clock(site))},
             {"twoAgents", as_bool(site_has_two_agents(site))},
             {"paused", as_bool(tenant_is_paused(tenant, instant_now()))},
             {"closedUntil", as_time(tenant_closed_until(tenant, instant_now()))},
             {"visitsReadAt", as_time(site->visits_read_at)},
             {"watchDays", as_int_or_null(last->watch_days)},
             {"entryDelay",
              as_text(last->watch_days > 0 ? duration_format(last->entry_delay).text : NULL)},
             {"segmentsThisMonth", has_totals ? as_int(segments) : as_text(NULL)},
             {"warnings", as_texts(warnings.words)}, {"warningCodes", as_texts(warnings.codes)},
             {"cause", as_text(cause_name(site, overview_caught_up_at(overview, tenant->shard)))},
             {"inTrouble", as_bool(has_trouble(tenant, warnings.words))},
             {"groups", as_text(tenant->groups)});
}

typedef struct {
    const Tenant *tenant;
    int rank;
} RankedSite;

static int rank_of(const Overview *overview, const Tenant *tenant)
{
    if (tenant->problem != NULL)
        return -1;
    const Site *site = sites_find(overview->sites, tenant->id);
    int64_t segments = send_limits_segments_used(overview->limits, tenant);
    g_auto(Warnings) warnings = warnings_for(overview, tenant, site, segments);
    return site_rank(site_state(site, overview_caught_up_at(overview, tenant->shard)),
                     has_trouble(tenant, warnings.words));
}

static int worst_first(const void *a, const void *b)
{
    return ((const RankedSite *)a)->rank - ((const RankedSite *)b)->rank;
}

void overview_list_sites(const Overview *overview, const GPtrArray *tenant_ids, int64_t limit,
                         RowSink sink)
{
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(RankedSite));
    for (guint i = 0; i < tenant_ids->len; i++) {
        const Tenant *tenant = catalogue_any_tenant(overview->store, tenant_ids->pdata[i], NULL);
        if (tenant != NULL)
            g_array_append_vals(sites, &(RankedSite){tenant, rank_of(overview, tenant)}, 1);
    }
    g_array_sort(sites, worst_first);
    for (guint i = 0; i < sites->len && (limit == 0 || i < limit); i++)
        add_site(sink, overview, g_array_index(sites, RankedSite, i).tenant);
}

void overview_list_providers(const Overview *overview, int64_t limit, RowSink sink)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(overview->store->providers);
    for (guint i = 0; i < names->len && (limit == 0 || i < limit); i++) {
        const StoredProvider *provider = catalogue_provider(overview->store, names->pdata[i], NULL);
        const Circuit *circuit = send_limits_circuit(overview->limits, provider->name);
        g_autoptr(GPtrArray) users = catalogue_users_of(overview->store, provider->name);
        g_autofree char *unread = setup_warnings_provider_problem(overview->store, provider->name);
        if (circuit != NULL)
            SINK_ROW(sink, {"name", as_text(provider->name)}, {"type", as_text(provider->type)},
                     {"state", as_text(unread != NULL ? "set_aside" : circuit_state_name(circuit))},
                     {"tenants", as_int(users->len)},
                     {"downSince", as_time(circuit_is_open(circuit) ? circuit->opened_at
                                                                    : circuit->silent_since)},
                     {"problem",
                      as_text(unread == NULL && (circuit->failures > 0 || circuit_is_down(circuit))
                                  ? circuit->problem
                                  : unread)});
    }
}
