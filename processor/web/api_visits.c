/* The API's calls about patients' visits. Each look goes into the audit list. */
#include "processor/web/api_call.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/transactions/contact/mark_call_only.h"
#include "processor/transactions/replies/close_reply.h"
#include "processor/views/appointment/story.h"
#include "processor/views/appointment/timeline.h"
#include "processor/views/appointment/visits.h"

#define DEFAULT_DAYS 3
#define MOST_DAYS 31

static bool list_visits(ApiCall *call, GPtrArray *ids, bool calls_only, GError **error)
{
    json_put(call->answer, "truncated", as_bool(ids->len > API_ROW_LIMIT));
    g_autoptr(GPtrArray) shown = text_slice(ids, 0, API_ROW_LIMIT);
    return visits_list(call->store, shown, calls_only, api_rows(call, "programme,reminder", 0),
                       error);
}

/* Whatever day their visit has now, they may set out for the one that they were told. */
static bool add_those_owed_notice(const ApiCall *call, GPtrArray *ids, GError **error)
{
    g_autoptr(GPtrArray) owed =
        search_ids_owed_notice(call->store, call->tenant_id, call->hidden, error);
    for (guint i = 0; owed != NULL && i < owed->len; i++)
        if (!g_ptr_array_find_with_equal_func(ids, owed->pdata[i], g_str_equal, NULL))
            g_ptr_array_insert(ids, 0, g_strdup(owed->pdata[i]));
    return owed != NULL;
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
    return ids != NULL && (!calls_only || add_those_owed_notice(call, ids, error)) &&
           list_visits(call, ids, calls_only, error) &&
           api_note_look(call, calls_only ? "view calls" : "view appointments", NULL, error);
}

bool api_appointments(ApiCall *call, GError **error)
{
    return list_days(call, false, error);
}

bool api_calls(ApiCall *call, GError **error)
{
    return list_days(call, true, error);
}

/* Tries it as an identifier, as a phone number, and as a name. */
static GPtrArray *find_patient(const ApiCall *call, const char *text, const char **way,
                               GError **error)
{
    const Search all = {
        .tenant_id = call->tenant_id, .limit = API_ROW_LIMIT + 1, .hidden = call->hidden};
    Search search = all;
    search.patient = text;
    search.whole_patient = true;
    *way = "identifier";
    g_autoptr(GPtrArray) ids = search_appointment_ids(call->store, &search, error);
    if (ids == NULL || ids->len > 0)
        return g_steal_pointer(&ids);
    Phone phone = phone_read(text, call->tenant->region.text);
    if (phone.text[0] != '\0') {
        search = all;
        search.phone = phone.text;
        search.second_phone_too = true;
        *way = "phone";
        return search_appointment_ids(call->store, &search, error);
    }
    /* With no letter in it, it has no words, and those are in every name. */
    if (!g_regex_match_simple("\\pL", text, 0, 0))
        return g_steal_pointer(&ids);
    *way = "name";
    return search_ids_by_name(call->store, &all, text, error);
}

/* The text comes in the body, so that no proxy logs it. */
bool api_search(ApiCall *call, GError **error)
{
    g_autofree char *text = api_read_member(call, "text", error);
    const char *way = NULL;
    g_autoptr(GPtrArray) ids = text != NULL ? find_patient(call, text, &way, error) : NULL;
    if (ids == NULL)
        return false;
    g_autofree char *found = g_strdup_printf("by %s, %u found", way, ids->len);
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
           story_list(call->store, appointment, call->hidden, json_put_rows(call->answer, "story"),
                      error) &&
           api_note_look(call, "view appointment", uuid, error);
}

bool api_mark_call_only(ApiCall *call, GError **error)
{
    g_autofree char *uuid = api_read_member(call, "appointmentUuid", error);
    bool marked = true;
    return uuid != NULL && api_read_flag(call, "callOnly", &marked, error) &&
           mark_call_only(call->store, api_named_visit(call, uuid), marked, error);
}

bool api_restart_reminders(ApiCall *call, GError **error)
{
    g_autofree char *uuid = api_read_member(call, "appointmentUuid", error);
    return uuid != NULL && restart_reminders(call->store, api_named_visit(call, uuid), error);
}
