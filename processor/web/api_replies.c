/* The API's routes about what patients have said: replies, answers to them, and opt-outs. */
#include "processor/web/api_request.h"

#include "processor/store/replies/opt_outs.h"
#include "processor/views/contact/phone_holders.h"
#include "processor/views/replies/threads.h"
#include "processor/views/tenant/typed.h"

static ReplyFilter replies_in_scope(const ApiRequest *api)
{
    return (ReplyFilter){.tenant_id = api->tenant_id,
                         .all = api_query_is(api, "all", "true"),
                         .limit = API_ROW_LIMIT,
                         .hidden = api->hidden};
}

bool api_replies(ApiRequest *api, GError **error)
{
    return replies_list(api->store, replies_in_scope(api), api_rows(api, "outcome", 0), error) &&
           api_note_look(api, "view replies", NULL, error);
}

bool api_threads(ApiRequest *api, GError **error)
{
    api_rows(api, NULL, 0);
    const ThreadSinks sinks = {row_page_offer, &api->page, json_put_rows(api->answer, "entries"),
                               json_put_rows(api->answer, "visits")};
    return threads_list(api->store, replies_in_scope(api), &sinks, error) &&
           api_note_look(api, "view replies", NULL, error);
}

bool api_opt_outs(ApiRequest *api, GError **error)
{
    RowSink sink = api_rows(api, "source", API_ROW_LIMIT);
    /* Which of them bind one clinic is decided row by row, so only the centre's can be counted. */
    int64_t limit = api->tenant_id == NULL ? row_page_rows_needed(&api->page) : 0;
    return opt_outs_list(api->store, api->tenant_id, api->hidden, limit, sink, error) &&
           (limit == 0 || !row_page_lacks_total(&api->page) ||
            opt_outs_count_all(api->store, &api->page.total, error)) &&
           api_note_look(api, "view opt-outs", NULL, error);
}

bool api_check_opt_out(ApiRequest *api, GError **error)
{
    g_autofree char *typed = api_read_member(api, "phone", error);
    g_autoptr(Args) args = args_new();
    args_add(args, "phone", typed);
    Phone phone;
    if (typed == NULL || !typed_number(args, "phone", api->tenant, &phone, error))
        return false;
    json_put(api->answer, "phone", as_text(phone.text));
    return phone_holders_list(api->store, api->tenant_id, api->hidden, phone,
                              json_put_rows(api->answer, "patients"), error) &&
           api_note_look(api, "optout check", NULL, error);
}
