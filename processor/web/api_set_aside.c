/* The API's routes about messages that did not reach their patient, and events that were refused.
 */
#include "processor/web/api_request.h"

#include "processor/store/appointment/search.h"
#include "processor/store/site/rejected.h"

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
