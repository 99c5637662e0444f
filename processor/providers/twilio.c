/* Twilio's Messages API. It is not idempotent, so a 5xx may have sent. */
#include "processor/providers/provider.h"

#include "common/base/text.h"
#include "common/http/form.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_VALIDITY_SECONDS 36000
#define UNSUBSCRIBED 21610
/* Without this, Twilio tries no callback again. */
#define RETRY_CALLBACKS "#rc=5&rp=all"
/* Twilio stops its own sending at these, whatever we make of them. */
#define OPT_OUT_WORDS "STOP,STOPALL,UNSUBSCRIBE,END,QUIT,REVOKE,OPTOUT,CANCEL"

/* clang-format off */
static const Setting SETTINGS[] = {
    {"account_sid", setting_text, PROVIDER_AT(user), .required = true, .help = "AC..."},
    {"auth_token", setting_text, PROVIDER_AT(secret), .required = true, .secret = true,
     .help = "the account's token"},
    {"from", setting_text, PROVIDER_AT(sender), .required = true,
     .help = "a number, a sender name, or a messaging service's MG... id"},
    {"url", setting_text, PROVIDER_AT(url), "https://api.twilio.com", .help = "the base URL"},
    PROVIDER_REPLIES,
    PROVIDER_LIMITS("50"),
};

static const GatewayCode ERRORS[] = {
    {20003, OUTCOME_ACCOUNT, .meaning = "login refused; check account_sid, auth_token and the balance"},
    {20429, OUTCOME_RETRY, .meaning = "too many requests"},
    {21211, OUTCOME_FAILED, .meaning = "the number is not valid", .blames_recipient = true},
    {21212, OUTCOME_ACCOUNT, .meaning = "the sender is not valid; check from"},
    {21267, OUTCOME_ACCOUNT, .meaning = "a trial account cannot use a sender name; check from"},
    {21408, OUTCOME_FAILED, .meaning = "the number's country is turned off; allow it in Twilio's geo permissions"},
    {21602, OUTCOME_FAILED, .meaning = "the text is empty"},
    {21603, OUTCOME_ACCOUNT, .meaning = "the sender is missing; check from"},
    {21604, OUTCOME_FAILED, .meaning = "the number is missing"},
    {21606, OUTCOME_ACCOUNT, .meaning = "the sender cannot send SMS; check from"},
    {21608, OUTCOME_ACCOUNT, .meaning = "a trial account sends to verified numbers only; upgrade it"},
    {21609, OUTCOME_ACCOUNT, .meaning = "the callback URL is not valid; check public_url"},
    {UNSUBSCRIBED, OUTCOME_FAILED, .meaning = "the patient has unsubscribed",
     .reason = REASON_OPTED_OUT, .blames_recipient = true},
    {21611, OUTCOME_RETRY, .meaning = "the sender's queue is full"},
    {21612, OUTCOME_FAILED, .meaning = "this sender cannot reach that number"},
    {21614, OUTCOME_FAILED, .meaning = "the number is not a mobile", .blames_recipient = true},
    {21617, OUTCOME_FAILED, .meaning = "the text is too long"},
    {21659, OUTCOME_ACCOUNT, .meaning = "the sender is not a Twilio number for that country; check from"},
    {21660, OUTCOME_ACCOUNT, .meaning = "the sender belongs to another account; check from"},
    {21661, OUTCOME_ACCOUNT, .meaning = "the sender cannot send SMS; check from"},
    {21701, OUTCOME_ACCOUNT, .meaning = "the messaging service does not exist; check from"},
    {21703, OUTCOME_ACCOUNT, .meaning = "the messaging service has no suitable sender; add one"},
    {21704, OUTCOME_ACCOUNT, .meaning = "the messaging service has no numbers; add one"},
    {21705, OUTCOME_ACCOUNT, .meaning = "the messaging service's id is not valid; check from"},
    {21709, OUTCOME_ACCOUNT, .meaning = "the messaging service cannot use its sender name; check it"},
    {0},
};
/* clang-format on */

static bool check(const Provider *provider, GError **error)
{
    if (g_ascii_strncasecmp(provider->sender, "whatsapp:", strlen("whatsapp:")) == 0)
        return fail(error, ERROR_INVALID,
                    "from: this type sends only SMS; for WhatsApp use --type whatsapp, as "
                    "docs/whatsapp.md says");
    return g_regex_match_simple("^AC[0-9a-fA-F]{32}\\z", provider->user, 0, 0) ||
           fail(error, ERROR_INVALID, "account_sid: must be AC and 32 hex digits");
}

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    g_autofree char *path =
        g_strdup_printf("/2010-04-01/Accounts/%s/Messages.json", provider->user);
    bool is_service = g_regex_match_simple("^MG[0-9a-fA-F]{32}\\z", provider->sender, 0, 0);
    g_autofree char *receipt_url = provider_receipt_url(outgoing, RETRY_CALLBACKS);
    int64_t validity = provider_time_left(outgoing, SECOND);
    HttpRequest *request = provider_new_request(provider, "POST", path);
    request->user = g_strdup(provider->user);
    request->password = g_strdup(provider->secret);
    http_request_set_body(
        request, "application/x-www-form-urlencoded",
        form_format(FIELDS({"To", as_text(outgoing->to)},
                           {is_service ? "MessagingServiceSid" : "From", as_text(provider->sender)},
                           {"Body", as_text(outgoing->text)},
                           {"StatusCallback", as_text(receipt_url)},
                           {"ValidityPeriod", as_int(MIN(validity, LONGEST_VALIDITY_SECONDS))})));
    return request;
}

static SendResult interpret_acceptance(const Json *reply)
{
    const char *sid = json_string(json_member(reply, "sid"));
    if (sid == NULL)
        return send_result(OUTCOME_UNKNOWN, "an answer that is not Twilio's; check url");
    SendResult result = send_result(OUTCOME_ACCEPTED, "accepted");
    g_strlcpy(result.reference, sid, sizeof result.reference);
    provider_note_cost(&result, json_string(json_member(reply, "price")),
                       json_string(json_member(reply, "price_unit")));
    return result;
}

static SendResult interpret(const HttpResponse *response)
{
    long status = response->status;
    g_autoptr(Json) reply = json_parse(response->body->str, response->body->len, NULL);
    if (status < 300)
        return interpret_acceptance(reply);
    int64_t code = 0;
    if (status >= 500)
        return send_result(OUTCOME_UNKNOWN, "HTTP %ld", status);
    bool has_code = json_read_count(reply, "code", G_MAXINT, &code, NULL) && code != 0;
    const GatewayCode *known = has_code ? provider_find_code(ERRORS, code) : NULL;
    if (known != NULL)
        return provider_result_of_code(known, "error", code);
    if (status == 429)
        return send_result(OUTCOME_RETRY, "HTTP 429");
    SendResult result = send_result(
        status == 400 ? OUTCOME_FAILED : OUTCOME_ACCOUNT,
        "HTTP %ld, error %" PRId64 "; look it up in Twilio's error dictionary", status, code);
    if (result.outcome == OUTCOME_FAILED)
        result.refusal = has_code ? code : status;
    return result;
}

static int by_name_and_value(const void *a, const void *b)
{
    const FormField *first = *(const FormField *const *)a;
    const FormField *second = *(const FormField *const *)b;
    int order = strcmp(first->name, second->name);
    return order != 0 ? order : strcmp(first->text, second->text);
}

static bool signs(const char *signature, const char *token, const char *url, const GPtrArray *form)
{
    g_autoptr(GPtrArray) sorted = text_slice(form, 0, form->len);
    g_ptr_array_sort(sorted, by_name_and_value);
    g_autoptr(GString) content = g_string_new(url);
    for (guint i = 0; i < sorted->len; i++) {
        const FormField *field = sorted->pdata[i];
        if (i == 0 || by_name_and_value(&sorted->pdata[i - 1], &sorted->pdata[i]) != 0)
            g_string_append_printf(content, "%s%s", field->name, field->text);
    }
    g_autofree char *expected = crypto_hmac_sha1_base64(token, content->str);
    return crypto_same_text(expected, signature);
}

/* Twilio signs the URL with its port or without, whichever way it was given. */
static char *with_port_switched(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (uri == NULL)
        return g_strdup(url);
    int usual = text_equal(g_uri_get_scheme(uri), "https") ? 443 : 80;
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
                      g_uri_get_port(uri) < 0 ? usual : -1, g_uri_get_path(uri),
                      g_uri_get_query(uri), NULL);
}

static bool is_signed(const Provider *provider, const Incoming *incoming)
{
    const char *signature = web_header(incoming->request, "x-twilio-signature");
    if (signature == NULL || incoming->url == NULL)
        return false;
    g_autofree char *other_url = with_port_switched(incoming->url);
    return signs(signature, provider->secret, incoming->url, incoming->form) ||
           signs(signature, provider->secret, other_url, incoming->form);
}

static void read_receipt(const Incoming *incoming, Callback *callback)
{
    const char *status = form_text(incoming->form, "MessageStatus");
    const char *code = form_text(incoming->form, "ErrorCode");
    provider_read_receipt_url(incoming, callback);
    if (text_list_has("delivered,read", status))
        callback->status = RECEIPT_DELIVERED;
    else if (text_list_has("undelivered,failed,canceled", status))
        callback->status = RECEIPT_FAILED;
    else if (text_list_has("accepted,scheduled,queued,sending,sent,partially_delivered", status))
        callback->status = RECEIPT_SENT;
    callback->opted_out = text_equal(code, G_STRINGIFY(UNSUBSCRIBED));
    callback->detail = code != NULL ? g_strconcat("error ", code, NULL) : NULL;
}

static bool read_callbacks(const Incoming *incoming, GPtrArray *callbacks,
                           GError **error G_GNUC_UNUSED)
{
    Callback *callback = callbacks_add(callbacks);
    const GPtrArray *form = incoming->form;
    callback->reference = g_strdup(form_text(form, "MessageSid"));
    if (text_equal(incoming->hook, "receipt")) {
        callback->phone = g_strdup(form_text(form, "To"));
        read_receipt(incoming, callback);
        return true;
    }
    const char *signal = form_text(form, "OptOutType");
    callback->phone = g_strdup(form_text(form, "From"));
    callback->text = text_trimmed(form_text(form, "Body"));
    if (text_alike(signal, "STOP") || text_list_has(OPT_OUT_WORDS, callback->text))
        callback->kind = CALLBACK_OPT_OUT;
    else
        callback->kind = text_alike(signal, "START") ? CALLBACK_OPT_IN : CALLBACK_REPLY;
    return true;
}

const ProviderType PROVIDER_TWILIO = {
    .name = "twilio",
    .summary = "SMS through Twilio",
    .channel = CHANNEL_SMS,
    .settings = SETTINGS,
    .check = check,
    .prepare = prepare,
    .interpret = interpret,
    .hooks = "receipt,reply",
    .is_signed = is_signed,
    .read_callbacks = read_callbacks,
    .reply_query = RETRY_CALLBACKS,
    .callback_answer = "<Response/>",
};
