/* The API's routes about what patients have said: replies, answers to them, and opt-outs. */
#include "processor/web/api_request.h"

#include "processor/actions/replies/answer.h"
#include "processor/actions/replies/replies.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/transactions/replies/opt_out.h"
#include "processor/views/contact/phone_holders.h"
#include "processor/views/replies/threads.h"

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

bool api_close_reply(ApiRequest *api, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(api, error);
    bool remind = false;
    if (ids == NULL || !api_read_flag(api, "remind", &remind, error))
        return false;
    for (guint i = 0; i < ids->len; i++)
        if (!close_reply(api->store, ids->pdata[i], replies_in_scope(api), remind, error))
            return false;
    return true;
}

bool api_reopen_reply(ApiRequest *api, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(api, error);
    for (guint i = 0; ids != NULL && i < ids->len; i++)
        if (!reopen_reply(api->store, ids->pdata[i], replies_in_scope(api), error))
            return false;
    return ids != NULL;
}

bool api_answer_reply(ApiRequest *api, GError **error)
{
    g_autofree char *id = api_read_member(api, "id", error);
    g_autofree char *text = id != NULL ? api_read_member(api, "text", error) : NULL;
    return text != NULL && answer_reply(api->store, id, replies_in_scope(api), text, error);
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

static bool read_phone(ApiRequest *api, Phone *phone, GError **error)
{
    g_autofree char *typed = api_read_member(api, "phone", error);
    if (typed == NULL)
        return false;
    *phone = phone_read(typed, api->tenant != NULL ? api->tenant->region.text : "ZZ");
    return phone->text[0] != '\0' ||
           fail(error, ERROR_INVALID, "phone: is not a number; write it like +254700000001");
}

static bool name_holders(ApiRequest *api, Phone *phone, GError **error)
{
    if (!read_phone(api, phone, error))
        return false;
    json_put(api->answer, "phone", as_text(phone->text));
    return phone_holders_list(api->store, api->tenant_id, api->hidden, *phone,
                              json_put_rows(api->answer, "patients"), error);
}

bool api_check_opt_out(ApiRequest *api, GError **error)
{
    Phone phone;
    return name_holders(api, &phone, error) && api_note_look(api, "optout check", NULL, error);
}

bool api_add_opt_out(ApiRequest *api, GError **error)
{
    Phone phone;
    return name_holders(api, &phone, error) &&
           opt_out_by_staff(api->store, phone.text, api->tenant_id, error);
}

bool api_lift_opt_out(ApiRequest *api, GError **error)
{
    Phone phone;
    return read_phone(api, &phone, error) &&
           opt_outs_check_shown(api->store, phone.text, api->hidden, error) &&
           opt_in_by_staff(api->store, phone.text, api->tenant_id, error);
}
