/* The API's routes for closing a day, and telling its patients. */
#include "processor/web/api_request.h"

#include "common/base/text.h"
#include "processor/actions/message/announcements.h"
#include "processor/actions/tenant/tenant_edit.h"
#include "processor/rules/sending/price.h"
#include "processor/store/appointment/search.h"
#include "processor/store/message/announcements.h"
#include "processor/views/message/announcement_forecast.h"
#include "processor/views/message/announcement_list.h"

static bool sees_services(const ApiRequest *api)
{
    return api->hidden == NULL;
}

bool api_announcements(ApiRequest *api, GError **error)
{
    return announcement_list(api->store, api->tenant_id, API_ROW_LIMIT, sees_services(api),
                             api_rows(api, NULL, 0), error);
}

static bool read_day(ApiRequest *api, Instant *day, GError **error)
{
    g_autofree char *date = api_read_member(api, "on", error);
    return date != NULL &&
           (calendar_parse_coming_date(date, api->tenant->zone, instant_now(), day, error) ||
            fail_within(error, "on: "));
}

static bool read_texts(ApiRequest *api, Announcement *announcement, GError **error)
{
    g_autofree char *text = api_read_member(api, "text", error);
    if (text == NULL)
        return false;
    if (!announcement_set_text(announcement, NULL, text, error))
        return fail_within(error, "text: ");
    Json *translations = json_member(api->body, "textIn");
    g_autoptr(GPtrArray) codes = json_member_names(translations);
    for (guint i = 0; i < codes->len; i++)
        if (!announcement_set_text(announcement, codes->pdata[i],
                                   json_string(json_member(translations, codes->pdata[i])), error))
            return fail_within(error, "textIn: ");
    return true;
}

static void put_forecast(Json *answer, const Forecast *forecast)
{
    json_put(answer, "visits", as_int(forecast->visits));
    json_put(answer, "recipients", as_int(forecast->recipients));
    json_put(answer, "alreadyTold", as_int(forecast->told));
    json_put(answer, "segments", as_int(forecast->segments));
    json_put(answer, "unpriced", as_int(forecast->unpriced));
    json_put(answer, "goesAt", as_time(forecast->goes_at));
    json_put(answer, "exceedsBudget", as_bool(forecast->exceeds_budget));
    RowSink costs = json_put_rows(answer, "costs");
    g_autoptr(GPtrArray) currencies = text_sorted_keys(forecast->costs);
    for (guint i = 0; i < currencies->len; i++) {
        const char *currency = currencies->pdata[i];
        const int64_t *cost = g_hash_table_lookup(forecast->costs, currency);
        g_autofree char *amount = amount_format(*cost, currency);
        SINK_ROW(costs, {"cost", as_text(amount)}, {"currency", as_text(currency)});
    }
    RowSink left_out = json_put_rows(answer, "leftOut");
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (forecast->left_out[reason] > 0)
            SINK_ROW(left_out, {"reason", as_text(reason_name(reason))},
                     {"visits", as_int(forecast->left_out[reason])});
}

bool api_announce(ApiRequest *api, GError **error)
{
    Store *store = api->store;
    g_autoptr(Announcement) announcement = announcement_new(api->tenant_id, NEVER);
    bool is_dry_run = false;
    bool closes_day = false;
    if (!read_day(api, &announcement->day, error) || !read_texts(api, announcement, error) ||
        !api_read_flag(api, "dryRun", &is_dry_run, error) ||
        !api_read_flag(api, "closeDay", &closes_day, error))
        return false;
    announcement->announced_at = instant_now();
    announcement->id = announcements_id_of(store, announcement);
    g_autoptr(GPtrArray) ids = search_ids_of_day(store, api->tenant, announcement->day, error);
    g_auto(Forecast) forecast = {0};
    if (ids == NULL || !announcement_forecast(store, announcement, ids, &forecast, error))
        return false;
    json_put(api->answer, "id", as_text(announcement->id.text));
    put_forecast(api->answer, &forecast);
    if (is_dry_run)
        return true;
    /* Closed first: if the rest fails, its patients are on the call list. */
    g_autofree char *detail = forecast_for_audit(announcement, &forecast);
    return (!closes_day || STORE_RECONFIGURE(store, error, change_tenant_day, api->tenant_id,
                                             announcement->day, true)) &&
           announce_to_all(store, announcement, ids, detail, error);
}

bool api_withdraw_announcement(ApiRequest *api, GError **error)
{
    g_autofree char *id = api_read_member(api, "id", error);
    g_autoptr(Announcement) announcement =
        id != NULL ? announcements_find(api->store, id, error) : NULL;
    if (announcement == NULL)
        return false;
    if (!text_equal(announcement->tenant_id, api->tenant_id) ||
        (announcement->service != NULL && !sees_services(api)))
        return fail(error, ERROR_MISSING, NO_SUCH_ANNOUNCEMENT);
    return announce_withdraw(api->store, announcement, error);
}

bool api_close_day(ApiRequest *api, GError **error)
{
    Instant day = NEVER;
    bool closed = true;
    return read_day(api, &day, error) && api_read_flag(api, "closed", &closed, error) &&
           STORE_RECONFIGURE(api->store, error, change_tenant_day, api->tenant_id, day, closed);
}
