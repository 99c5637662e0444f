/* The API's figures and lists that hold no patient's details. */
#include "processor/web/api_call.h"

#include "processor/store/figures.h"
#include "processor/store/rejected.h"
#include "processor/store/search.h"
#include "processor/views/hold_list.h"
#include "processor/views/overview.h"

#define DEFAULT_HOURS 48
#define MOST_HOURS (14L * 24)
#define SET_ASIDE_SHOWN 100

bool api_me(ApiCall *call, GError **error G_GNUC_UNUSED)
{
    const Tenant *tenant = call->tenant;
    json_put(call->answer, "name", as_text(call->bearer.name));
    json_put(call->answer, "role",
             as_text(call->bearer.tenant_id[0] != '\0' ? "staff" : "operator"));
    json_put(call->answer, "tenantId", as_text(call->tenant_id));
    json_put(call->answer, "tenantName",
             as_text(tenant != NULL ? tenant_display_name(tenant) : NULL));
    json_put(call->answer, "timezone", as_text(tenant != NULL ? zone_name(tenant->zone) : NULL));
    return true;
}

bool api_overview(ApiCall *call, GError **error)
{
    g_auto(Overview) overview = {0};
    Totals totals;
    if (!overview_take(&overview, call->store, error) ||
        !figures_totals(call->store, &totals, error))
        return false;
    json_put_child(
        call->answer, "totals",
        json_from_fields(FIELDS(
            {"waiting", as_int(totals.waiting)}, {"overdue", as_int(totals.overdue)},
            {"sending", as_int(totals.sending)}, {"deadLetters", as_int(totals.dead_letters)},
            {"rejected", as_int(totals.rejected)}, {"replies", as_int(totals.replies)},
            {"alerts", as_int(totals.alerts)}, {"discharges", as_int(totals.discharges)},
            {"findings", as_int(totals.findings)})));
    json_put(call->answer, "inboundCaughtUp",
             as_bool(instant_now() - overview.caught_up_at <= INBOUND_LATE));
    overview_list_providers(&overview, 0, json_put_rows(call->answer, "providers"));
    return true;
}

bool api_sites(ApiCall *call, GError **error)
{
    g_auto(Overview) overview = {0};
    if (!overview_take(&overview, call->store, error))
        return false;
    overview_list_sites(&overview, call->tenant_id, 0, json_put_rows(call->answer, "rows"));
    return true;
}

bool api_holds(ApiCall *call, GError **error)
{
    return hold_list(call->store, call->tenant_id, json_put_rows(call->answer, "rows"), error);
}

bool api_activity(ApiCall *call, GError **error)
{
    int64_t hours = DEFAULT_HOURS;
    return api_read_number(call, "hours", MOST_HOURS, &hours, error) &&
           figures_activity(call->store, call->tenant_id, (instant_now() / HOUR - hours + 1) * HOUR,
                            json_put_rows(call->answer, "rows"), error);
}

bool api_dead_letters(ApiCall *call, GError **error)
{
    MessageFilter filter = {
        .tenant_id = call->tenant_id, .dead_letters = true, .limit = SET_ASIDE_SHOWN};
    return api_read_number(call, "limit", API_ROW_LIMIT, &filter.limit, error) &&
           search_list_messages(call->store, &filter, json_put_rows(call->answer, "rows"), error);
}

static void give_rejected(const Rejected *rejected, void *sink)
{
    SINK_ROW(*(RowSink *)sink, REJECTED_FIELDS(rejected));
}

bool api_rejected(ApiCall *call, GError **error)
{
    RejectedFilter filter = {.tenant_id = call->tenant_id, .limit = SET_ASIDE_SHOWN};
    RowSink sink = json_put_rows(call->answer, "rows");
    return api_read_number(call, "limit", API_ROW_LIMIT, &filter.limit, error) &&
           rejected_list(call->store, filter, give_rejected, &sink, error);
}
