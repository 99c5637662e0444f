
#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/database/figures.h"
#include "processor/views/hold/hold_list.h"
#include "processor/views/site/overview.h"
#include "processor/views/tenant/selection.h"

#include <inttypes.h>
#include <stdio.h>

static void print_totals(const Overview *overview, const Backlog *backlog, const Totals *totals)
{
    Instant caught_up_at = overview_caught_up_at(overview, ALL_SHARDS);
    Duration since = instant_now() - caught_up_at;
    if (caught_up_at == NEVER)
        puts("Inbound:   has never run; start `clinicwire run`");
    else if (since > INBOUND_LATE)
        printf("Inbound:   stopped or behind for %s, so sites are shown as they were then\n",
               duration_describe(since).text);
    else
        puts("Inbound:   caught up");
    printf("Messages:  %" PRId64 " waiting, %" PRId64 " of them overdue; %" PRId64 " being sent\n",
           backlog->waiting, backlog->overdue, totals->sending);
    printf("Set aside: %" PRId64 " messages (`dlq list`), %" PRId64 " events (`rejected list`)\n",
           totals->dead_letters, totals->rejected);
    printf("For staff: %" PRId64 " `replies`, %" PRId64 " `alerts`, %" PRId64 " `findings`\n",
           totals->replies, totals->alerts, totals->findings);
}

static void print_providers(const Overview *overview)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(overview->store->providers);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const Circuit *circuit = send_limits_circuit(overview->limits, name);
        g_autofree char *problem = setup_warnings_provider_problem(overview->store, name);
        if (problem != NULL)
            continue;
        if (circuit != NULL && circuit_is_down(circuit))
            listing_say("Provider:  %s is %s: %s", name, circuit_state_name(circuit),
                        circuit->problem);
        else if (circuit != NULL)
            listing_say("Provider:  %s is %s", name, circuit_state_name(circuit));
    }
}

static void print_hold(void *selection, const Field *hold)
{
    const char *tenant_id = field_named(hold, "tenantId").text;
    if (tenant_id != NULL && !selection_has(selection, tenant_id))
        return;
    listing_say("Hold:      %s (%s) at %s for %s, with %" PRId64 " messages: %s",
                field_named(hold, "id").text, field_named(hold, "cause").text,
                tenant_id != NULL ? tenant_id : "the centre",
                duration_describe(ABS(instant_now() - field_named(hold, "since").number)).text,
                field_named(hold, "messages").number, field_named(hold, "wayOut").text);
}

static bool give_sites(const Centre *centre, RowSink sink, GError **error)
{
    g_auto(Overview) overview = {0};
    g_auto(Selection) selection = {0};
    if (!selection_read(&selection, centre->store, centre->args, centre->tenant_id, error) ||
        !overview_take(&overview, centre->store, selection.ids, error))
        return false;
    if (!args_switch(centre->args, "json")) {
        Backlog backlog;
        Totals totals;
        if (!figures_backlog(centre->store, &backlog, error) ||
            !figures_totals(centre->store, &totals, error))
            return false;
        print_totals(&overview, &backlog, &totals);
        print_providers(&overview);
        if (!hold_list(centre->store, centre->tenant_id, NULL, (RowSink){print_hold, &selection},
                       error))
            return false;
        if (!setup_warnings_list(centre->store, centre_say_warning, NULL, error))
            return false;
        putchar('\n');
    }
    overview_list_sites(&overview, selection.ids, centre->limit, sink);
    return true;
}

const Command COMMAND_STATUS = {
    .name = "status",
    .summary = "Show how the centre and each site are doing, worst first.\n"
               "With --json it prints the sites alone.",
    .example = "status",
    .flags = FLAGS(TENANT_FLAG, GROUP_FLAGS, LIMIT_FLAG, JSON_FLAG),
    LISTS(give_sites, "tenantId,state,heardAt,backlog,entryDelay,distribution,warnings",
          "No tenants. Add one with `clinicwire tenant add`."),
};
