/* Africa's Talking. The outcome is the recipient's, whatever the HTTP status. It takes no expiry.
 */
#include "processor/providers/provider.h"

#include "common/base/text.h"
#include "common/http/form.h"

#include <inttypes.h>

/* clang-format off */
static const Setting SETTINGS[] = {
    {"username", setting_text, PROVIDER_AT(user), .required = true, .help = "the application's name"},
    {"api_key", setting_text, PROVIDER_AT(secret), .required = true, .secret = true,
     .help = "its API key"},
    {"from", setting_text, PROVIDER_AT(sender), .help = "a registered sender id or short code"},
    {"url", setting_text, PROVIDER_AT(url), "https://api.africastalking.com", .help = "the base URL"},
    PROVIDER_REPLIES,
    PROVIDER_CALLBACK_TOKEN,
    PROVIDER_LIMITS("50"),
};

static const GatewayCode STATUSES[] = {
    {100, OUTCOME_ACCEPTED, .meaning = "processed"},
    {101, OUTCOME_ACCEPTED, .meaning = "sent"},
    {102, OUTCOME_ACCEPTED, .meaning = "queued"},
    {401, OUTCOME_ACCOUNT, .meaning = "the account is on risk hold; contact Africa's Talking"},
    {402, OUTCOME_ACCOUNT, .meaning = "the sender id is not valid; check from"},
    {403, OUTCOME_FAILED, .meaning = "the number is not valid", .blames_recipient = true},
    {404, OUTCOME_FAILED, .meaning = "that kind of number is not supported", .blames_recipient = true},
    {405, OUTCOME_ACCOUNT, .meaning = "the account is out of credit; top it up"},
    {406, OUTCOME_FAILED, .meaning = "the number blocks this sender, or the sender counts as promotional"},
    {407, OUTCOME_FAILED, .meaning = "no route to that number"},
    {409, OUTCOME_FAILED, .meaning = "do-not-disturb rules refuse this sender; use a transactional one"},
    {502, OUTCOME_FAILED, .meaning = "the network's gateway refused it; contact Africa's Talking"},
    {0},
};
/* clang-format on */

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    HttpRequest *request = provider_new_request(provider, "POST", "/version1/messaging");
    http_request_add_header(request, "apiKey", provider->secret);
    http_request_add_header(request, "Accept", "application/json");
    http_request_set_body(
        request, "application/x-www-form-urlencoded",
        form_format(FIELDS({"username", as_text(provider->user)}, {"to", as_text(outgoing->to)},
                           {"message", as_text(outgoing->text)},
                           {"from", as_text(provider->sender)}, {"bulkSMSMode", as_int(1)})));
    return request;
}

static void note_acceptance(SendResult *result, const Json *recipient)
{
    const char *id = json_string(json_member(recipient, "messageId"));
    const char *cost = json_string(json_member(recipient, "cost"));
    g_auto(GStrv) currency_and_amount = g_strsplit(cost != NULL ? cost : "", " ", 2);
    g_strlcpy(result->reference, id != NULL ? id : "", sizeof result->reference);
    if (g_strv_length(currency_and_amount) == 2)
        provider_note_cost(result, currency_and_amount[1], currency_and_amount[0]);
}

static SendResult interpret_recipient(const Json *recipient)
{
    int64_t code = 0;
    bool has_code = json_read_count(recipient, "statusCode", G_MAXINT, &code, NULL);
    const GatewayCode *known = has_code ? provider_find_code(STATUSES, code) : NULL;
    if (known == NULL)
        return send_result(OUTCOME_UNKNOWN, "status %" PRId64, code);
    SendResult result = provider_result_of_code(known, "status", code);
    if (result.outcome == OUTCOME_ACCEPTED)
        note_acceptance(&result, recipient);
    return result;
}

static SendResult interpret(const HttpResponse *response)
{
    long status = response->status;
    g_autoptr(Json) reply = json_parse(response->body->str, response->body->len, NULL);
    const Json *recipients = json_member(json_member(reply, "SMSMessageData"), "Recipients");
    if (json_length(recipients) > 0)
        return interpret_recipient(json_item(recipients, 0));
    if (status == 429)
        return send_result(OUTCOME_RETRY, "HTTP 429");
    if (status >= 500 || (status < 300 && !json_is_array(recipients)))
        return send_result(OUTCOME_UNKNOWN, "HTTP %ld, with no word of the recipient", status);
    if (status == 401)
        return send_result(OUTCOME_ACCOUNT, "login refused; check username and api_key");
    return send_result(OUTCOME_ACCOUNT, "HTTP %ld, and no recipient taken; check from", status);
}

static void read_receipt(const GPtrArray *form, Callback *callback)
{
    const char *status = form_text(form, "status");
    const char *reason = form_text(form, "failureReason");
    callback->kind = CALLBACK_RECEIPT;
    if (text_list_has("Success", status))
        callback->status = RECEIPT_DELIVERED;
    else if (text_list_has("Rejected,Failed,Expired,AbsentSubscriber", status))
        callback->status = RECEIPT_FAILED;
    else if (text_list_has("Sent,Submitted,Buffered", status))
        callback->status = RECEIPT_SENT;
    /* Only a bare word is kept, which cannot quote a number. */
    if (reason != NULL && g_regex_match_simple("^[A-Za-z]+\\z", reason, 0, 0))
        callback->detail = g_strdup(reason);
}

static bool read_callbacks(const Incoming *incoming, GPtrArray *callbacks,
                           GError **error G_GNUC_UNUSED)
{
    Callback *callback = callbacks_add(callbacks);
    const GPtrArray *form = incoming->form;
    bool is_reply = text_equal(incoming->hook, "reply");
    callback->kind = is_reply ? CALLBACK_REPLY : CALLBACK_OPT_OUT;
    callback->reference = g_strdup(form_text(form, "id"));
    callback->phone = g_strdup(form_text(form, is_reply ? "from" : "phoneNumber"));
    callback->text = g_strdup(form_text(form, "text"));
    callback->written_at = provider_read_time(form_text(form, "date"));
    if (text_equal(incoming->hook, "receipt"))
        read_receipt(form, callback);
    return true;
}

const ProviderType PROVIDER_AFRICASTALKING = {
    .name = "africastalking",
    .summary = "SMS through Africa's Talking",
    .channel = CHANNEL_SMS,
    .settings = SETTINGS,
    .prepare = prepare,
    .interpret = interpret,
    .hooks = "receipt,reply,optout",
    .read_callbacks = read_callbacks,
};
