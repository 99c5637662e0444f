/* The API's calls about who came: the overdue list, calls to patients, and the figures. */
#include "processor/web/api_call.h"

#include "common/http/form.h"
#include "processor/transactions/attendance/record_call.h"
#include "processor/views/attendance/overdue.h"
#include "processor/views/programme/trial_report.h"

bool api_overdue(ApiCall *call, GError **error)
{
    const OverdueFilter filter = {call->tenant, call->hidden, form_text(call->query, "programme"),
                                  api_query_is(call, "all", "true")};
    return overdue_list(call->store, filter, api_rows(call, NULL, 0), error) &&
           api_note_look(call, "view overdue", NULL, error);
}

bool api_record_call(ApiCall *call, GError **error)
{
    g_autofree char *uuid = api_read_member(call, "appointmentUuid", error);
    g_autofree char *outcome = uuid != NULL ? api_read_member(call, "outcome", error) : NULL;
    g_autofree char *on = NULL;
    g_autofree char *note = NULL;
    Instant until = NEVER;
    if (outcome == NULL || !api_read_optional(call, "on", &on, error) ||
        !api_read_optional(call, "note", &note, error) ||
        !record_call(call->store, call->tenant_id, call->hidden,
                     &(CallReport){uuid, outcome, on, note}, &until, error))
        return false;
    json_put(call->answer, "settled", as_bool(until == INSTANT_MAX));
    json_put(call->answer, "hiddenUntil", as_time(until != INSTANT_MAX ? until : NEVER));
    return true;
}

bool api_undo_call(ApiCall *call, GError **error)
{
    g_autofree char *uuid = api_read_member(call, "appointmentUuid", error);
    return uuid != NULL && record_call_undo(call->store, api_named_visit(call, uuid), error);
}

static Reader reader_of(const ApiCall *call)
{
    const Access *access = call->visitor.access;
    return (Reader){access->role == ROLE_OPERATOR, access->programmes};
}

/* NULL for all. */
static GPtrArray *tenants_in_scope(const ApiCall *call)
{
    bool is_all = reader_of(call).sees_all && call->tenant_id == NULL &&
                  form_text(call->query, "group") == NULL;
    return is_all ? NULL : api_tenant_ids(call);
}

static bool is_whole_centre_by_month(const AttendanceQuery *query)
{
    const CountFilter *filter = &query->filter;
    const Breakdown *by = &query->by;
    return filter->tenant_ids == NULL && filter->first_month == 0 && filter->last_month == 0 &&
           query->programme == NULL && by->month && !by->tenant && !by->group && !by->programme;
}

bool api_attendance(ApiCall *call, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = tenants_in_scope(call);
    AttendanceQuery query = {.filter.tenant_ids = tenant_ids,
                             .programme = form_text(call->query, "programme"),
                             .reader = reader_of(call)};
    if (!breakdown_parse(form_text(call->query, "by"), &query.by, error) ||
        !month_parse(form_text(call->query, "since"), &query.filter.first_month, error) ||
        !month_parse(form_text(call->query, "until"), &query.filter.last_month, error))
        return false;
    bool counted = is_whole_centre_by_month(&query)
                       ? api_answer_with(call, FIGURE_ATTENDANCE, error)
                       : attendance_report(call->store, &query, api_figure_rows(call), error);
    json_put(call->answer, "caution", as_text(NOT_A_FAIR_COMPARISON));
    return counted;
}

bool api_trials(ApiCall *call, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = tenants_in_scope(call);
    if (tenant_ids == NULL)
        return api_answer_with(call, FIGURE_TRIALS, error);
    return trial_report_each(call->store, tenant_ids, reader_of(call), api_figure_rows(call),
                             error);
}
