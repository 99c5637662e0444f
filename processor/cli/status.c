#include "processor/cli/commands.h"

#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/catalogue.h"
#include "processor/store/figures.h"
#include "processor/views/overview.h"

#include <inttypes.h>
#include <stdio.h>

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
    printf("For staff: %" PRId64 " `replies`, %" PRId64 " `alerts`, %" PRId64 " `findings`\n",
           totals->replies, totals->alerts, totals->findings);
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

static bool give_sites(const Centre *centre, RowSink sink, GError **error)
{
    g_auto(Survey) survey = {0};
    if (!survey_take(&survey, centre->store, error))
        return false;
    if (!call_switch(centre->call, "json")) {
        Totals totals;
        if (!figures_totals(centre->store, &totals, error))
            return false;
        print_totals(&survey, &totals);
        print_providers(&survey);
        putchar('\n');
    }
    survey_list_sites(&survey, centre->tenant_id, centre->limit, sink);
    return true;
}

static bool status(const Invocation *call, GError **error)
{
    return centre_list(call, give_sites, "tenantId,state,heardAt,backlog,warnings",
                       "No tenants. Add one with `clinicwire tenant add`.", error);
}

const Command COMMAND_STATUS = {
    .name = "status",
    .summary = "Show how the centre and each site are doing, worst first.\n"
               "With --json it prints the sites alone.",
    .example = "status",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    .run = status,
};
