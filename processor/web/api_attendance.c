/* The API's calls about who came: the overdue list, calls to patients, and the figures. */
#include "processor/web/api_call.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/rules/programme/mapping.h"
#include "processor/store/audit.h"
#include "processor/store/trials.h"
#include "processor/transactions/record_call.h"
#include "processor/views/overdue.h"
#include "processor/views/trial_report.h"

bool api_overdue(ApiCall *call, GError **error)
{
    const OverdueFilter filter = {call->tenant, call->hidden, form_text(call->query, "programme"),
                                  text_equal(form_text(call->query, "all"), "true")};
    return overdue_list(call->store, filter, json_put_rows(call->answer, "rows"), error) &&
           audit_note_look(call->store, "view overdue", call->tenant_id, NULL, error);
}

bool api_record_call(ApiCall *call, GError **error)
{
    g_autofree char *uuid = api_read_member(call, "appointmentUuid", error);
    g_autofree char *outcome = uuid != NULL ? api_read_member(call, "outcome", error) : NULL;
    g_autoptr(Json) body = json_parse_object(call->request->body, NULL);
    g_autofree char *on = NULL;
    g_autofree char *note = NULL;
    Instant until = NEVER;
    if (outcome == NULL || !json_read_text(body, "on", &on, error) ||
        !json_read_text(body, "note", &note, error) ||
        !record_call(call->store, call->tenant_id, call->hidden,
                     &(CallReport){uuid, outcome, on, note}, &until, error))
        return false;
    json_put(call->answer, "settled", as_bool(until == INSTANT_MAX));
    json_put(call->answer, "hiddenUntil", as_time(until != INSTANT_MAX ? until : NEVER));
    return true;
}

static Reader reader_of(const ApiCall *call)
{
    return (Reader){call->bearer.tenant_id[0] == '\0', call->bearer.programmes};
}

/* NULL for all. */
static GPtrArray *tenants_in_scope(const ApiCall *call)
{
    return call->tenant_id != NULL ? text_split_list(call->tenant_id) : NULL;
}

bool api_attendance(ApiCall *call, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = tenants_in_scope(call);
    AttendanceQuery query = {.filter.tenant_ids = tenant_ids,
                             .programme = form_text(call->query, "programme"),
                             .reader = reader_of(call)};
    json_put(call->answer, "caution", as_text(NOT_A_FAIR_COMPARISON));
    return breakdown_parse(form_text(call->query, "by"), &query.by, error) &&
           month_parse(form_text(call->query, "since"), &query.filter.first_month, error) &&
           month_parse(form_text(call->query, "until"), &query.filter.last_month, error) &&
           attendance_report(call->store, &query, json_put_rows(call->answer, "rows"), error);
}

bool api_trials(ApiCall *call, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = tenants_in_scope(call);
    g_autoptr(GArray) trials = trials_read(call->store, error);
    RowSink rows = json_put_rows(call->answer, "rows");
    for (guint i = 0; trials != NULL && i < trials->len; i++) {
        const Trial *trial = &g_array_index(trials, Trial, i);
        if ((call->tenant == NULL ||
             mapping_names_programme(call->tenant->mappings, trial->programme)) &&
            !trial_report(call->store, trial, tenant_ids, reader_of(call), rows, error))
            return false;
    }
    return trials != NULL;
}
