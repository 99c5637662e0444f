/* The API's routes about who came: the overdue list, calls to patients, and the figures. */
#include "processor/web/api_request.h"

#include "common/http/form.h"
#include "processor/views/attendance/overdue.h"
#include "processor/views/programme/trial_report.h"

bool api_overdue(ApiRequest *api, GError **error)
{
    const OverdueFilter filter = {api->tenant, api->hidden, form_text(api->query, "programme"),
                                  api_query_is(api, "all", "true")};
    return overdue_list(api->store, filter, api_rows(api, NULL, 0), error) &&
           api_note_look(api, "view overdue", NULL, error);
}

static Reader reader_of(const ApiRequest *api)
{
    const Access *access = api->visitor.access;
    return (Reader){access->role == ROLE_OPERATOR, access->programmes};
}

/* NULL for all. */
static GPtrArray *tenants_in_scope(const ApiRequest *api)
{
    bool is_all =
        reader_of(api).sees_all && api->tenant_id == NULL && form_text(api->query, "group") == NULL;
    return is_all ? NULL : api_tenant_ids(api);
}

static bool is_whole_centre_by_month(const AttendanceQuery *query)
{
    const CountFilter *filter = &query->filter;
    const Breakdown *by = &query->by;
    return filter->tenant_ids == NULL && filter->first_month == 0 && filter->last_month == 0 &&
           query->programme == NULL && by->month && !by->tenant && !by->group && !by->programme;
}

bool api_attendance(ApiRequest *api, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = tenants_in_scope(api);
    AttendanceQuery query = {.filter.tenant_ids = tenant_ids,
                             .programme = form_text(api->query, "programme"),
                             .reader = reader_of(api)};
    if (!breakdown_parse(form_text(api->query, "by"), &query.by, error) ||
        !month_parse(form_text(api->query, "since"), &query.filter.first_month, error) ||
        !month_parse(form_text(api->query, "until"), &query.filter.last_month, error))
        return false;
    bool counted = is_whole_centre_by_month(&query)
                       ? api_answer_with(api, FIGURE_ATTENDANCE, error)
                       : attendance_report(api->store, &query, api_figure_rows(api), error);
    json_put(api->answer, "caution", as_text(NOT_A_FAIR_COMPARISON));
    return counted;
}

bool api_trials(ApiRequest *api, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = tenants_in_scope(api);
    if (tenant_ids == NULL)
        return api_answer_with(api, FIGURE_TRIALS, error);
    return trial_report_each(api->store, tenant_ids, reader_of(api), api_figure_rows(api), error);
}
