/* The API's routes about patients' visits. Each look goes into the audit list. */
#include "processor/web/api_request.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/views/appointment/timeline.h"
#include "processor/views/appointment/visits.h"
#include "processor/views/message/announcement_list.h"

#define DEFAULT_DAYS 3
#define MOST_DAYS 31

static bool list_visits(ApiRequest *api, GPtrArray *ids, bool calls_only, GError **error)
{
    json_put(api->answer, "truncated", as_bool(ids->len > API_ROW_LIMIT));
    g_autoptr(GPtrArray) shown = text_slice(ids, 0, API_ROW_LIMIT);
    return visits_list(api->store, shown, calls_only, api_rows(api, "programme,reminder", 0),
                       error);
}

/* Whatever day their visit has now, they may set out for the one that they were told. */
static GPtrArray *with_the_misled_first(const ApiRequest *api, const GPtrArray *of_days,
                                        GError **error)
{
    const Search search = {
        .tenant_id = api->tenant_id, .limit = API_ROW_LIMIT + 1, .hidden = api->hidden};
    GPtrArray *ids = search_ids_misled(api->store, &search, error);
    g_autoptr(GHashTable) misled = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; ids != NULL && i < ids->len; i++)
        g_hash_table_add(misled, ids->pdata[i]);
    for (guint i = 0; ids != NULL && i < of_days->len; i++)
        if (!g_hash_table_contains(misled, of_days->pdata[i]))
            g_ptr_array_add(ids, g_strdup(of_days->pdata[i]));
    return ids;
}

static bool list_days(ApiRequest *api, bool calls_only, GError **error)
{
    Zone *zone = api->tenant->zone;
    const char *date = form_text(api->query, "from");
    Instant midnight = calendar_wall_midnight(zone, instant_now());
    int64_t days = DEFAULT_DAYS;
    if (date != NULL && !calendar_parse_date(date, &midnight, error))
        return fail_within(error, "from: ");
    if (!api_read_number(api, "days", MOST_DAYS, &days, error))
        return false;

    const Search search = {
        .tenant_id = api->tenant_id,
        .since = zone_from_wall(zone, midnight),
        .until = zone_from_wall(zone, midnight + days * DAY),
        .limit = API_ROW_LIMIT + 1,
        .hidden = api->hidden,
    };
    g_autoptr(GPtrArray) of_days = search_appointment_ids(api->store, &search, error);
    if (of_days == NULL)
        return false;
    g_autoptr(GPtrArray) ids =
        calls_only ? with_the_misled_first(api, of_days, error) : g_ptr_array_ref(of_days);
    return ids != NULL && list_visits(api, ids, calls_only, error) &&
           api_note_look(api, calls_only ? "view calls" : "view appointments", NULL, error);
}

bool api_appointments(ApiRequest *api, GError **error)
{
    return list_days(api, false, error);
}

bool api_calls(ApiRequest *api, GError **error)
{
    return list_days(api, true, error);
}

/* Tries it as an identifier, as a phone number, and as a name. */
static GPtrArray *find_patient(const ApiRequest *api, const char *text, const char **way,
                               GError **error)
{
    const Search all = {
        .tenant_id = api->tenant_id, .limit = API_ROW_LIMIT + 1, .hidden = api->hidden};
    Search search = all;
    search.patient = text;
    search.whole_patient = true;
    *way = "identifier";
    g_autoptr(GPtrArray) ids = search_appointment_ids(api->store, &search, error);
    if (ids == NULL || ids->len > 0)
        return g_steal_pointer(&ids);
    Phone phone = phone_read(text, api->tenant->region.text);
    if (phone.text[0] != '\0') {
        search = all;
        search.phone = phone.text;
        search.second_phone_too = true;
        *way = "phone";
        return search_appointment_ids(api->store, &search, error);
    }
    /* With no letter in it, it has no words, and those are in every name. */
    if (!g_regex_match_simple("\\pL", text, 0, 0))
        return g_steal_pointer(&ids);
    *way = "name";
    return search_ids_by_name(api->store, &all, text, error);
}

/* The text comes in the body, so that no proxy logs it. */
bool api_search(ApiRequest *api, GError **error)
{
    g_autofree char *text = api_read_member(api, "text", error);
    const char *way = NULL;
    g_autoptr(GPtrArray) ids = text != NULL ? find_patient(api, text, &way, error) : NULL;
    if (ids == NULL)
        return false;
    g_autofree char *found = g_strdup_printf("by %s, %u found", way, ids->len);
    return list_visits(api, ids, false, error) &&
           audit_add(api->store, "search", api->tenant_id, found, error);
}

bool api_timeline(ApiRequest *api, GError **error)
{
    const char *uuid = form_text(api->query, "appointment");
    if (!uuid_check("appointment", uuid, error))
        return false;
    Id id = appointment_id_of(api->tenant_id, uuid);
    const Search search = {.tenant_id = api->tenant_id, .uuid = uuid, .hidden = api->hidden};
    g_autoptr(GPtrArray) ids = search_appointment_ids(api->store, &search, error);
    g_autoptr(Appointments) appointments =
        ids != NULL ? appointments_read(api->store, ids, error) : NULL;
    if (appointments == NULL)
        return false;
    const Appointment *appointment = appointments_find(appointments, &id);
    if (appointment == NULL)
        return fail(error, ERROR_MISSING, "the centre has no such appointment for this clinic");
    return visits_list(api->store, ids, false, json_put_rows(api->answer, "rows"), error) &&
           timeline_list(api->store, appointment, api->hidden,
                         (TimelineSinks){json_put_rows(api->answer, "timeline"),
                                         json_put_rows(api->answer, "story")},
                         error) &&
           api_note_look(api, "view appointment", uuid, error);
}

bool api_announcements(ApiRequest *api, GError **error)
{
    return announcement_list(api->store, api->tenant_id, API_ROW_LIMIT, api->hidden,
                             api_rows(api, NULL, 0), error);
}
