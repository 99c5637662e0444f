/* The API's calls about the centre's health: figures, sites, providers and holds. */
#include "processor/web/api_call.h"

#include "processor/store/access/audit.h"
#include "processor/store/database/figures.h"
#include "processor/store/hold/holds.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/hold/release_hold.h"
#include "processor/transactions/tenant/change_tenant.h"
#include "processor/views/hold/hold_list.h"
#include "processor/views/site/overview.h"

#define MOST_HOURS (14L * 24)

static bool put_totals(ApiCall *call, GError **error)
{
    Totals totals;
    Json *figure = figures_totals(call->store, &totals, error)
                       ? centre_figure_get(call->store, FIGURE_BACKLOG, error)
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
    json_put_child(call->answer, "totals", figure);
    return true;
}

/* What a scheduler last found is no longer known once it has stopped looking. */
static bool put_servers(ApiCall *call, GError **error)
{
    g_auto(Doubts) doubts = {0};
    g_autoptr(GPtrArray) down = inbound_progress_servers_down(call->store, error);
    if (down == NULL || !holds_read_doubts(call->store, &doubts, error))
        return false;
    bool scheduler_runs = doubts.now - doubts.clock.latest_at <= INBOUND_LATE;
    g_ptr_array_set_size(down, scheduler_runs ? (int)down->len : 0);
    json_put(call->answer, "schedulerRuns", as_bool(scheduler_runs));
    json_put(call->answer, "serversDown", as_texts(down));
    return true;
}

bool api_overview(ApiCall *call, GError **error)
{
    g_auto(Overview) overview = {0};
    g_autoptr(GPtrArray) no_tenants = g_ptr_array_new();
    if (!overview_take(&overview, call->store, no_tenants, error) || !put_totals(call, error))
        return false;
    json_put(call->answer, "inboundCaughtUp",
             as_bool(instant_now() - overview_caught_up_at(&overview, ALL_SHARDS) <= INBOUND_LATE));
    overview_list_providers(&overview, 0, json_put_rows(call->answer, "providers"));
    return put_servers(call, error);
}

bool api_sites(ApiCall *call, GError **error)
{
    g_auto(Overview) overview = {0};
    g_autoptr(GPtrArray) ids = api_tenant_ids(call);
    if (!overview_take(&overview, call->store, ids, error))
        return false;
    overview_list_sites(&overview, ids, 0, api_rows(call, "state,inTrouble,paused", 0));
    return true;
}

bool api_holds(ApiCall *call, GError **error)
{
    return hold_list(call->store, call->tenant_id, api_rows(call, "cause", 0), error);
}

bool api_release_hold(ApiCall *call, GError **error)
{
    g_autofree char *id = api_read_member(call, "id", error);
    bool is_dry_run = false;
    Hold hold;
    HeldMessages held;
    if (id == NULL || !api_read_flag(call, "dryRun", &is_dry_run, error) ||
        !release_hold_find(call->store, id, &hold, error) ||
        !holds_count_messages(call->store, &hold, NULL, &held, error))
        return false;
    json_put(call->answer, "toSend", as_int(held.total - held.expired));
    json_put(call->answer, "tooLate", as_int(held.expired));
    json_put(call->answer, "visits", as_int(hold.visits));
    return is_dry_run || release_hold(call->store, &hold, error);
}

bool api_activity(ApiCall *call, GError **error)
{
    int64_t hours = USUAL_ACTIVITY_HOURS;
    if (!api_read_number(call, "hours", MOST_HOURS, &hours, error))
        return false;
    if (call->tenant_id == NULL && hours == USUAL_ACTIVITY_HOURS)
        return api_answer_with(call, FIGURE_ACTIVITY, error);
    return figures_activity(call->store, call->tenant_id, hours, api_figure_rows(call), error);
}

bool api_pause_provider(ApiCall *call, GError **error)
{
    g_autofree char *name = api_read_member(call, "name", error);
    bool paused = true;
    return name != NULL && api_read_flag(call, "paused", &paused, error) &&
           catalogue_provider(call->store, name, error) != NULL &&
           send_limits_pause_provider(call->store, name, paused, error) &&
           audit_add(call->store, paused ? "provider pause" : "provider resume", name, NULL, error);
}

bool api_pause_tenant(ApiCall *call, GError **error)
{
    bool paused = true;
    return api_read_flag(call, "paused", &paused, error) &&
           STORE_RECONFIGURE(call->store, error, change_tenant_paused, call->tenant_id, paused);
}
