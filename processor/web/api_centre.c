/* The API's routes about the centre's health: figures, sites, providers and holds. */
#include "processor/web/api_request.h"

#include "processor/store/database/figures.h"
#include "processor/store/hold/holds.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/views/hold/hold_list.h"
#include "processor/views/programme/service_list.h"
#include "processor/views/site/overview.h"

#define MOST_HOURS (14L * 24)

static bool put_totals(ApiRequest *api, GError **error)
{
    Totals totals;
    Json *figure = figures_totals(api->store, &totals, error)
                       ? centre_figure_get(api->store, FIGURE_BACKLOG, error)
                       : NULL;
    if (figure == NULL)
        return false;
    json_put(figure, "sending", as_int(totals.sending));
    json_put(figure, "deadLetters", as_int(totals.dead_letters));
    json_put(figure, "rejected", as_int(totals.rejected));
    json_put(figure, "replies", as_int(totals.replies));
    json_put(figure, "alerts", as_int(totals.alerts));
    json_put(figure, "discharges", as_int(totals.discharges));
    json_put(figure, "findings", as_int(totals.findings));
    json_put_child(api->answer, "totals", figure);
    return true;
}

/* What a scheduler last found is no longer known once it has stopped looking. */
static bool put_servers(ApiRequest *api, GError **error)
{
    g_auto(Doubts) doubts = {0};
    g_autoptr(GPtrArray) down = inbound_progress_servers_down(api->store, error);
    if (down == NULL || !holds_read_doubts(api->store, &doubts, error))
        return false;
    bool scheduler_runs = doubts.now - doubts.clock.latest_at <= INBOUND_LATE;
    g_ptr_array_set_size(down, scheduler_runs ? (int)down->len : 0);
    json_put(api->answer, "schedulerRuns", as_bool(scheduler_runs));
    json_put(api->answer, "serversDown", as_texts(down));
    return true;
}

bool api_overview(ApiRequest *api, GError **error)
{
    g_auto(Overview) overview = {0};
    g_autoptr(GPtrArray) no_tenants = g_ptr_array_new();
    if (!overview_take(&overview, api->store, no_tenants, error) || !put_totals(api, error))
        return false;
    json_put(api->answer, "inboundCaughtUp",
             as_bool(instant_now() - overview_caught_up_at(&overview, ALL_SHARDS) <= INBOUND_LATE));
    overview_list_providers(&overview, 0, json_put_rows(api->answer, "providers"));
    return put_servers(api, error);
}

bool api_sites(ApiRequest *api, GError **error)
{
    g_auto(Overview) overview = {0};
    g_autoptr(GPtrArray) ids = api_tenant_ids(api);
    if (!overview_take(&overview, api->store, ids, error))
        return false;
    overview.reader = api->visitor.access;
    overview_list_sites(&overview, ids, 0, api_rows(api, "state,inTrouble,paused", 0));
    bool services_wait = false;
    if (api->tenant != NULL &&
        !service_list_any_waits(api->store, api->tenant, &services_wait, error))
        return false;
    json_put(api->answer, "servicesWait", as_bool(services_wait));
    return true;
}

bool api_holds(ApiRequest *api, GError **error)
{
    return hold_list(api->store, api->tenant_id, api->hidden, api_rows(api, "cause", 0), error);
}

bool api_activity(ApiRequest *api, GError **error)
{
    int64_t hours = USUAL_ACTIVITY_HOURS;
    if (!api_read_number(api, "hours", MOST_HOURS, &hours, error))
        return false;
    if (api->tenant_id == NULL && hours == USUAL_ACTIVITY_HOURS)
        return api_answer_with(api, FIGURE_ACTIVITY, error);
    return figures_activity(api->store, api->tenant_id, api->hidden, hours, api_figure_rows(api),
                            error);
}
