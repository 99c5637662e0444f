/* The API's calls about messages that did not reach their patient, and events that were refused. */
#include "processor/web/api_call.h"

#include "common/base/text.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/search.h"
#include "processor/store/sending/due.h"
#include "processor/store/site/rejected.h"
#include "processor/transactions/sending/resend.h"
#include "processor/transactions/site/replay_rejected.h"

#define USUALLY_SHOWN 100
#define DEFAULT_DAYS 7
#define MOST_DAYS 90

static bool list_messages(ApiCall *call, MessageFilter filter, const char *fields, GError **error)
{
    RowSink sink = api_rows(call, fields, USUALLY_SHOWN);
    filter.limit = row_page_rows_needed(&call->page);
    return search_list_messages(call->store, &filter, sink, error) &&
           (!row_page_lacks_total(&call->page) ||
            search_count_messages(call->store, &filter, &call->page.total, error));
}

bool api_unreached(ApiCall *call, GError **error)
{
    int64_t days = DEFAULT_DAYS;
    if (!api_read_number(call, "days", MOST_DAYS, &days, error))
        return false;
    const MessageFilter filter = {.tenant_id = call->tenant_id,
                                  .unreached_since = instant_now() - days * DAY,
                                  .newest_first = true,
                                  .hidden = call->hidden};
    return list_messages(call, filter, "state,provider", error);
}

bool api_dead_letters(ApiCall *call, GError **error)
{
    const MessageFilter filter = {.tenant_id = call->tenant_id,
                                  .dead_letters = true,
                                  .newest_first = api_query_is(call, "order", "newest")};
    return list_messages(call, filter, "provider", error);
}

static GArray *find_jobs(ApiCall *call, const char *action, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(call, error);
    g_autofree char *detail = ids != NULL ? text_join(ids, ",") : NULL;
    if (ids == NULL || !audit_add(call->store, action, call->tenant_id, detail, error))
        return NULL;
    return search_jobs(call->store, &(MessageFilter){.tenant_id = call->tenant_id, .ids = ids},
                       error);
}

bool api_resend(ApiCall *call, GError **error)
{
    g_autoptr(GArray) jobs = find_jobs(call, "messages resend", error);
    int64_t resent = 0;
    bool unknown_too = false;
    if (jobs == NULL || !api_read_flag(call, "unknownToo", &unknown_too, error) ||
        !resend_messages(call->store, (const SendJob *)jobs->data, jobs->len,
                         unknown_too ? RESEND_UNKNOWN_TOO : RESEND_FAILED, &resent, error))
        return false;
    json_put(call->answer, "resent", as_int(resent));
    return true;
}

bool api_discard_dead_letters(ApiCall *call, GError **error)
{
    g_autoptr(GArray) jobs = find_jobs(call, "dlq discard", error);
    int64_t discarded = 0;
    if (jobs == NULL || !due_discard_dead_letters(call->store, jobs, &discarded, error))
        return false;
    json_put(call->answer, "discarded", as_int(discarded));
    return true;
}

bool api_rejected(ApiCall *call, GError **error)
{
    RowSink sink = api_rows(call, "kind", USUALLY_SHOWN);
    const RejectedFilter filter = {.tenant_id = call->tenant_id,
                                   .limit = row_page_rows_needed(&call->page),
                                   .newest_first = api_query_is(call, "order", "newest")};
    return rejected_list(call->store, filter, rejected_give_row, &sink, error) &&
           (!row_page_lacks_total(&call->page) ||
            rejected_count(call->store, call->tenant_id, &call->page.total, error));
}

bool api_replay_rejected(ApiCall *call, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(call, error);
    Replayed replayed = {0};
    if (ids == NULL || !replay_rejected(call->store, ids, &replayed, error))
        return false;
    g_autofree char *detail = text_join(ids, ",");
    json_put(call->answer, "accepted", as_int(replayed.found - replayed.refused));
    json_put(call->answer, "refused", as_int(replayed.refused));
    return audit_add(call->store, "rejected replay", NULL, detail, error);
}

bool api_discard_rejected(ApiCall *call, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(call, error);
    int64_t found = 0;
    if (ids == NULL || !discard_rejected(call->store, ids, &found, error))
        return false;
    json_put(call->answer, "discarded", as_int(found));
    return true;
}
