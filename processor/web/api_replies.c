/* The API's calls about what patients have said: replies, answers to them, and opt-outs. */
#include "processor/web/api_call.h"

#include "processor/store/replies/opt_outs.h"
#include "processor/transactions/replies/answer_reply.h"
#include "processor/transactions/replies/close_reply.h"
#include "processor/transactions/replies/opt_out.h"
#include "processor/views/contact/phone_holders.h"
#include "processor/views/replies/threads.h"

static ReplyFilter replies_in_scope(const ApiCall *call)
{
    return (ReplyFilter){.tenant_id = call->tenant_id,
                         .all = api_query_is(call, "all", "true"),
                         .limit = API_ROW_LIMIT,
                         .hidden = call->hidden};
}

bool api_replies(ApiCall *call, GError **error)
{
    return replies_list(call->store, replies_in_scope(call), api_rows(call, "outcome", 0), error) &&
           api_note_look(call, "view replies", NULL, error);
}

bool api_threads(ApiCall *call, GError **error)
{
    api_rows(call, NULL, 0);
    const ThreadSinks sinks = {row_page_offer, &call->page, json_put_rows(call->answer, "entries"),
                               json_put_rows(call->answer, "visits")};
    return threads_list(call->store, replies_in_scope(call), &sinks, error) &&
           api_note_look(call, "view replies", NULL, error);
}

bool api_close_reply(ApiCall *call, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(call, error);
    bool remind = false;
    if (ids == NULL || !api_read_flag(call, "remind", &remind, error))
        return false;
    for (guint i = 0; i < ids->len; i++)
        if (!close_reply(call->store, ids->pdata[i], replies_in_scope(call), remind, error))
            return false;
    return true;
}

bool api_reopen_reply(ApiCall *call, GError **error)
{
    g_autoptr(GPtrArray) ids = api_read_ids(call, error);
    for (guint i = 0; ids != NULL && i < ids->len; i++)
        if (!reopen_reply(call->store, ids->pdata[i], replies_in_scope(call), error))
            return false;
    return ids != NULL;
}

bool api_answer_reply(ApiCall *call, GError **error)
{
    g_autofree char *id = api_read_member(call, "id", error);
    g_autofree char *text = id != NULL ? api_read_member(call, "text", error) : NULL;
    return text != NULL && answer_reply(call->store, id, replies_in_scope(call), text, error);
}

bool api_opt_outs(ApiCall *call, GError **error)
{
    RowSink sink = api_rows(call, "source", API_ROW_LIMIT);
    /* Which of them bind one clinic is decided row by row, so only the centre's can be counted. */
    int64_t limit = call->tenant_id == NULL ? row_page_rows_needed(&call->page) : 0;
    return opt_outs_list(call->store, call->tenant_id, call->hidden, limit, sink, error) &&
           (limit == 0 || !row_page_lacks_total(&call->page) ||
            opt_outs_count_all(call->store, &call->page.total, error)) &&
           api_note_look(call, "view opt-outs", NULL, error);
}

static bool read_phone(ApiCall *call, Phone *phone, GError **error)
{
    g_autofree char *typed = api_read_member(call, "phone", error);
    if (typed == NULL)
        return false;
    *phone = phone_read(typed, call->tenant != NULL ? call->tenant->region.text : "ZZ");
    return phone->text[0] != '\0' ||
           fail(error, ERROR_INVALID, "phone: is not a number; write it like +254700000001");
}

static bool name_holders(ApiCall *call, Phone *phone, GError **error)
{
    if (!read_phone(call, phone, error))
        return false;
    json_put(call->answer, "phone", as_text(phone->text));
    return phone_holders_list(call->store, call->tenant_id, call->hidden, *phone,
                              json_put_rows(call->answer, "patients"), error);
}

bool api_check_opt_out(ApiCall *call, GError **error)
{
    Phone phone;
    return name_holders(call, &phone, error) && api_note_look(call, "optout check", NULL, error);
}

bool api_add_opt_out(ApiCall *call, GError **error)
{
    Phone phone;
    return name_holders(call, &phone, error) &&
           opt_out_by_staff(call->store, phone.text, call->tenant_id, error);
}

bool api_lift_opt_out(ApiCall *call, GError **error)
{
    Phone phone;
    return read_phone(call, &phone, error) &&
           opt_outs_check_shown(call->store, phone.text, call->hidden, error) &&
           opt_in_by_staff(call->store, phone.text, call->tenant_id, error);
}
