/* The API's routes about messages that did not reach their patient, and events that were refused.
 */
#include "processor/web/api_request.h"

#include "common/base/text.h"
#include "processor/actions/sending/resend.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/search.h"
#include "processor/store/sending/due.h"
#include "processor/store/site/rejected.h"
#include "processor/transactions/site/replay_rejected.h"

#define USUALLY_SHOWN 100
#define DEFAULT_DAYS 7
#define MOST_DAYS 90

static bool list_messages(ApiRequest *api, MessageFilter filter, const char *fields, GError **error)
{
    RowSink sink = api_rows(api, fields, USUALLY_SHOWN);
    filter.limit = row_page_rows_needed(&api->page);
    return search_list_messages(api->store, &filter, sink, error) &&
           (!row_page_lacks_total(&api->page) ||
            search_count_messages(api->store, &filter, &api->page.total, error));
}

bool api_unreached(ApiRequest *api, GError **error)
{
    int64_t days = DEFAULT_DAYS;
    if (!api_read_number(api, "days", MOST_DAYS, &days, error))
        return false;
    const MessageFilter filter = {.tenant_id = api->tenant_id,
                                  .unreached_since = instant_now() - days * DAY,
                                  .newest_first = true,
                                  .hidden = api->hidden};
    return list_messages(api, filter, "state,provider", error);
}

bool api_dead_letters(ApiRequest *api, GError **error)
{
    const MessageFilter filter = {.tenant_id = api->tenant_id,
                                  .dead_letters = true,
                                  .newest_first = api_query_is(api, "order", "newest")};
    return list_messages(api, filter, "provider", error);
}

static GArray *find_jobs(ApiRequest *api, const char *action, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(api, error);
    g_autofree char *detail = ids != NULL ? text_join(ids, ",") : NULL;
    if (ids == NULL || !audit_add(api->store, action, api->tenant_id, detail, error))
        return NULL;
    return search_jobs(api->store, &(MessageFilter){.tenant_id = api->tenant_id, .ids = ids},
                       error);
}

bool api_resend(ApiRequest *api, GError **error)
{
    g_autoptr(GArray) jobs = find_jobs(api, "messages resend", error);
    int64_t resent = 0;
    bool unknown_too = false;
    if (jobs == NULL || !api_read_flag(api, "unknownToo", &unknown_too, error) ||
        !resend_messages(api->store, (const SendJob *)jobs->data, jobs->len,
                         unknown_too ? RESEND_UNKNOWN_TOO : RESEND_FAILED, &resent, error))
        return false;
    json_put(api->answer, "resent", as_int(resent));
    return true;
}

bool api_discard_dead_letters(ApiRequest *api, GError **error)
{
    g_autoptr(GArray) jobs = find_jobs(api, "dlq discard", error);
    int64_t discarded = 0;
    if (jobs == NULL || !due_discard_dead_letters(api->store, jobs, &discarded, error))
        return false;
    json_put(api->answer, "discarded", as_int(discarded));
    return true;
}

bool api_rejected(ApiRequest *api, GError **error)
{
    RowSink sink = api_rows(api, "kind", USUALLY_SHOWN);
    const RejectedFilter filter = {.tenant_id = api->tenant_id,
                                   .limit = row_page_rows_needed(&api->page),
                                   .newest_first = api_query_is(api, "order", "newest")};
    return rejected_list(api->store, filter, rejected_give_row, &sink, error) &&
           (!row_page_lacks_total(&api->page) ||
            rejected_count(api->store, api->tenant_id, &api->page.total, error));
}

bool api_replay_rejected(ApiRequest *api, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(api, error);
    Replayed replayed = {0};
    if (ids == NULL || !replay_rejected(api->store, ids, &replayed, error))
        return false;
    g_autofree char *detail = text_join(ids, ",");
    json_put(api->answer, "accepted", as_int(replayed.found - replayed.refused));
    json_put(api->answer, "refused", as_int(replayed.refused));
    return audit_add(api->store, "rejected replay", NULL, detail, error);
}

bool api_discard_rejected(ApiRequest *api, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(api, error);
    int64_t found = 0;
    if (ids == NULL || !discard_rejected(api->store, ids, &found, error))
        return false;
    json_put(api->answer, "discarded", as_int(found));
    return true;
}
