/* The API's calls that show patients' details. Each look goes into the audit list. */
#include "processor/web/api_call.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/store/appointments.h"
#include "processor/store/audit.h"
#include "processor/store/opt_outs.h"
#include "processor/store/replies.h"
#include "processor/store/search.h"
#include "processor/transactions/close_reply.h"
#include "processor/transactions/opt_out.h"
#include "processor/views/timeline.h"
#include "processor/views/visits.h"

#define DEFAULT_DAYS 3
#define MOST_DAYS 31

static bool note_look(const ApiCall *call, const char *action, const char *detail, GError **error)
{
    return audit_note_look(call->store, action, call->tenant_id, detail, error);
}

static bool list_visits(ApiCall *call, GPtrArray *ids, bool calls_only, GError **error)
{
    json_put(call->answer, "truncated", as_bool(ids->len > API_ROW_LIMIT));
    g_autoptr(GPtrArray) shown = text_slice(ids, 0, API_ROW_LIMIT);
    return visits_list(call->store, shown, calls_only, json_put_rows(call->answer, "rows"), error);
}

static bool list_days(ApiCall *call, bool calls_only, GError **error)
{
    Zone *zone = call->tenant->zone;
    const char *date = form_text(call->query, "from");
    Instant midnight = calendar_wall_midnight(zone, instant_now());
    int64_t days = DEFAULT_DAYS;
    if (date != NULL && !calendar_parse_date(date, &midnight, error))
        return fail_within(error, "from: ");
    if (!api_read_number(call, "days", MOST_DAYS, &days, error))
        return false;

    const Search search = {
        .tenant_id = call->tenant_id,
        .since = zone_from_wall(zone, midnight),
        .until = zone_from_wall(zone, midnight + days * DAY),
        .limit = API_ROW_LIMIT + 1,
        .hidden = call->hidden,
    };
    g_autoptr(GPtrArray) ids = search_appointment_ids(call->store, &search, error);
    return ids != NULL && list_visits(call, ids, calls_only, error) &&
           note_look(call, calls_only ? "view calls" : "view appointments", NULL, error);
}

bool api_appointments(ApiCall *call, GError **error)
{
    return list_days(call, false, error);
}

bool api_calls(ApiCall *call, GError **error)
{
    return list_days(call, true, error);
}

static Phone phone_in_scope(const ApiCall *call, const char *typed)
{
    return phone_read(typed, call->tenant != NULL ? call->tenant->region.text : "ZZ");
}

/* The text comes in the body, so that no proxy logs it. */
bool api_search(ApiCall *call, GError **error)
{
    g_autofree char *text = api_read_member(call, "text", error);
    if (text == NULL)
        return false;
    Search search = {.tenant_id = call->tenant_id,
                     .patient = text,
                     .limit = API_ROW_LIMIT + 1,
                     .whole_patient = true,
                     .hidden = call->hidden};
    g_autoptr(GPtrArray) ids = search_appointment_ids(call->store, &search, error);
    Phone phone = phone_in_scope(call, text);
    if (ids != NULL && ids->len == 0 && phone.text[0] != '\0') {
        search.patient = NULL;
        search.whole_patient = false;
        search.phone = phone.text;
        g_ptr_array_unref(ids);
        ids = search_appointment_ids(call->store, &search, error);
    }
    if (ids == NULL)
        return false;

    g_autofree char *found =
        g_strdup_printf("by %s, %u found", search.phone != NULL ? "phone" : "identifier", ids->len);
    return list_visits(call, ids, false, error) &&
           audit_add(call->store, "search", call->tenant_id, found, error);
}

bool api_timeline(ApiCall *call, GError **error)
{
    const char *uuid = form_text(call->query, "appointment");
    if (!uuid_check("appointment", uuid, error))
        return false;
    Id id = appointment_id_of(call->tenant_id, uuid);
    const Search search = {.tenant_id = call->tenant_id, .uuid = uuid, .hidden = call->hidden};
    g_autoptr(GPtrArray) ids = search_appointment_ids(call->store, &search, error);
    g_autoptr(Appointments) appointments =
        ids != NULL ? appointments_read(call->store, ids, error) : NULL;
    if (appointments == NULL)
        return false;
    const Appointment *appointment = appointments_find(appointments, &id);
    if (appointment == NULL)
        return fail(error, ERROR_MISSING, "the centre has no such appointment for this clinic");
    return visits_list(call->store, ids, false, json_put_rows(call->answer, "rows"), error) &&
           timeline_list(call->store, appointment, call->hidden,
                         json_put_rows(call->answer, "timeline"), error) &&
           note_look(call, "view appointment", uuid, error);
}

static ReplyFilter replies_in_scope(const ApiCall *call)
{
    return (ReplyFilter){
        .tenant_id = call->tenant_id, .limit = API_ROW_LIMIT, .hidden = call->hidden};
}

bool api_replies(ApiCall *call, GError **error)
{
    return replies_list(call->store, replies_in_scope(call), json_put_rows(call->answer, "rows"),
                        error) &&
           note_look(call, "view replies", NULL, error);
}

bool api_close_reply(ApiCall *call, GError **error)
{
    g_autofree char *id = api_read_member(call, "id", error);
    g_autoptr(Json) body = json_parse_object(call->request->body, NULL);
    bool remind = false;
    return id != NULL && json_read_bool(body, "remind", &remind, error) &&
           close_reply(call->store, id, replies_in_scope(call), remind, error);
}

bool api_opt_outs(ApiCall *call, GError **error)
{
    return opt_outs_list(call->store, call->tenant_id, call->hidden, API_ROW_LIMIT,
                         json_put_rows(call->answer, "rows"), error) &&
           note_look(call, "view opt-outs", NULL, error);
}

static bool read_phone(const ApiCall *call, Phone *phone, GError **error)
{
    g_autofree char *typed = api_read_member(call, "phone", error);
    if (typed == NULL)
        return false;
    *phone = phone_in_scope(call, typed);
    return phone->text[0] != '\0' ||
           fail(error, ERROR_INVALID, "phone: is not a number; write it like +254700000001");
}

bool api_add_opt_out(ApiCall *call, GError **error)
{
    Phone phone;
    return read_phone(call, &phone, error) &&
           opt_out_by_staff(call->store, phone.text, call->tenant_id, error);
}

bool api_lift_opt_out(ApiCall *call, GError **error)
{
    Phone phone;
    return read_phone(call, &phone, error) &&
           opt_outs_check_shown(call->store, phone.text, call->hidden, error) &&
           opt_in_by_staff(call->store, phone.text, call->tenant_id, error);
}
