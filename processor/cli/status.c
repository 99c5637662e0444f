#include "processor/cli/commands.h"

#include "common/listing.h"
#include "common/text.h"
#include "processor/cli/centre.h"
#include "processor/store/catalogue.h"
#include "processor/store/meters.h"
#include "processor/store/search.h"
#include "processor/store/sites.h"

#include <inttypes.h>
#include <stdio.h>

#define INBOUND_LATE (15 * SECOND)

typedef struct {
    const Store *store;
    const Meters *meters;
    GHashTable *sites;
    Instant caught_up_at;
} Survey;

static void print_totals(const Survey *survey, const Totals *totals)
{
    Duration since = instant_now() - survey->caught_up_at;
    if (survey->caught_up_at == NEVER)
        puts("Inbound:   has never run; start `clinicwire run`");
    else if (since > INBOUND_LATE)
        printf("Inbound:   stopped or behind for %s, so sites are shown as they were then\n",
               duration_describe(since).text);
    else
        puts("Inbound:   caught up");
    printf("Messages:  %" PRId64 " waiting, %" PRId64 " of them overdue; %" PRId64 " being sent\n",
           totals->waiting, totals->overdue, totals->sending);
    printf("Set aside: %" PRId64 " messages (`dlq list`), %" PRId64 " events (`rejected list`)\n",
           totals->dead_letters, totals->rejected);
}

static void print_providers(const Survey *survey)
{
    g_autoptr(GPtrArray) names = catalogue_names(survey->store->providers);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const Gate *gate = meters_gate(survey->meters, name);
        if (gate != NULL && gate_is_open_circuit(gate))
            listing_say("Provider:  %s is %s: %s", name, gate_state_name(gate), gate->problem);
        else if (gate != NULL)
            listing_say("Provider:  %s is %s", name, gate_state_name(gate));
    }
}

static GPtrArray *warnings_for(const Tenant *tenant, const Site *site, int64_t segments)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    int64_t budget = tenant->monthly_budget;
    if (site_has_wrong_clock(site))
        g_ptr_array_add(warnings, g_strdup_printf("wrong clock: %s %s",
                                                  duration_describe(ABS(site->clock_error)).text,
                                                  site->clock_error > 0 ? "ahead" : "behind"));
    if (site_has_two_agents(site))
        g_ptr_array_add(warnings, g_strdup("two agents are running"));
    if (site->last.held_back > 0)
        g_ptr_array_add(warnings, g_strdup_printf("%" PRId64 " vanished appointments held back",
                                                  site->last.held_back));
    if (budget > 0 && segments * 100 >= budget * BUDGET_WARNING_PERCENT)
        g_ptr_array_add(
            warnings,
            g_strdup_printf("budget: %" PRId64 " of %" PRId64 " segments used", segments, budget));
    if (tenant->paused)
        g_ptr_array_add(warnings, g_strdup("paused"));
    return warnings;
}

static void add_site(Listing *listing, const Survey *survey, const Tenant *tenant)
{
    const Site *site = sites_find(survey->sites, tenant->id);
    const Heartbeat *last = &site->last;
    int64_t segments = meters_segments_used(survey->meters, tenant);
    g_autoptr(GPtrArray) warnings = warnings_for(tenant, site, segments);
    listing_add(listing,
                FIELDS({"tenantId", as_text(tenant->id)},
                       {"state", as_text(site_state_name(site_state(site, survey->caught_up_at)))},
                       {"heardAt", as_time(MAX(site->heard_at, site->last_event_at))},
                       {"backlog", as_int(last->backlog)}, {"heldBack", as_int(last->held_back)},
                       {"upcoming", as_int(last->tally.count)},
                       {"lastRead", as_time(last->last_read)},
                       {"version", as_text(last->version[0] != '\0' ? last->version : NULL)},
                       {"wrongClock", as_bool(site_has_wrong_clock(site))},
                       {"twoAgents", as_bool(site_has_two_agents(site))},
                       {"paused", as_bool(tenant->paused)}, {"segmentsThisMonth", as_int(segments)},
                       {"warnings", as_texts(warnings)}));
}

static int worst_first(const void *a, const void *b, void *context)
{
    const Survey *survey = context;
    const Site *first = sites_find(survey->sites, *(const char *const *)a);
    const Site *second = sites_find(survey->sites, *(const char *const *)b);
    return (int)site_state(first, survey->caught_up_at) -
           (int)site_state(second, survey->caught_up_at);
}

static void print_sites(const Centre *centre, Survey *survey)
{
    g_autoptr(Listing) listing =
        listing_new(call_switch(centre->call, "json"), "tenantId,state,heardAt,backlog,warnings",
                    "No tenants. Add one with `clinicwire tenant add`.");
    g_autoptr(GPtrArray) ids = catalogue_names(centre->store->tenants);
    g_ptr_array_sort_with_data(ids, worst_first, survey);
    int64_t room = centre->limit > 0 ? centre->limit : ids->len;
    for (guint i = 0; i < ids->len && room > 0; i++) {
        if (centre->tenant_id != NULL && !text_equal(centre->tenant_id, ids->pdata[i]))
            continue;
        add_site(listing, survey, catalogue_tenant(centre->store, ids->pdata[i], NULL));
        room--;
    }
    listing_finish(listing);
}

static bool status(const Invocation *call, GError **error)
{
    g_autoptr(Centre) centre = centre_open(call, error);
    g_autoptr(Meters) meters = centre != NULL ? meters_read(centre->store, error) : NULL;
    g_autoptr(GHashTable) sites = meters != NULL ? sites_read(centre->store, NULL, error) : NULL;
    if (sites == NULL)
        return false;
    Survey survey = {.store = centre->store, .meters = meters, .sites = sites};
    if (!sites_caught_up_at(centre->store, &survey.caught_up_at, error))
        return false;
    if (!call_switch(call, "json")) {
        Totals totals;
        if (!search_totals(centre->store, &totals, error))
            return false;
        print_totals(&survey, &totals);
        print_providers(&survey);
        putchar('\n');
    }
    print_sites(centre, &survey);
    return true;
}

const Command COMMAND_STATUS = {
    .name = "status",
    .summary = "Show how the centre and each site are doing, worst first.\n"
               "With --json it prints the sites alone.",
    .example = "status",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    .run = status,
};
