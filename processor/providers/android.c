/* SMS Gateway for Android, on the phone itself or through its relay. It drops a repeated id. */
#include "processor/providers/provider.h"

#include "common/base/text.h"

#include <inttypes.h>
#include <string.h>

/* clang-format off */
static const Setting SETTINGS[] = {
    {"url", setting_text, PROVIDER_AT(url), .required = true,
     .help = "the phone, as http://ADDRESS:8080, or a relay, as https://api.sms-gate.app/3rdparty/v1"},
    {"username", setting_text, PROVIDER_AT(user), .required = true, .help = "as the app shows it"},
    {"password", setting_text, PROVIDER_AT(secret), .required = true, .secret = true,
     .help = "as the app shows it"},
    {"signing_key", setting_text, PROVIDER_AT(signing_key), .secret = true,
     .help = "of the app's webhooks; unset, there are no receipts, replies or pings"},
    {"from", setting_text, PROVIDER_AT(sender), .help = "the SIM card's number"},
    {"quiet_after", setting_duration, PROVIDER_AT(quiet_after), "15m", .least = SECOND,
     .most = 7 * DAY, .help = "with signing_key, it is down after so long without a ping"},
    {"interval", setting_duration, PROVIDER_AT(interval), "6s", .most = 5 * MINUTE,
     .help = "the least time between two messages; Android allows 30 segments a minute"},
    PROVIDER_REPLIES,
    PROVIDER_LIMITS("1"),
};
/* clang-format on */

static bool check(const Provider *provider, GError **error)
{
    return !provider->takes_replies || provider->signing_key != NULL ||
           fail(error, ERROR_INVALID, "replies: needs signing_key, with which they are signed");
}

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    /* The phone keeps the id of one that has failed, and would drop a resend as a repeat. */
    g_autofree char *id = g_strdup_printf("%s-%" PRId64, outgoing->id.text, outgoing->undelivered);
    g_autoptr(GPtrArray) numbers = text_split_list(outgoing->to);
    g_autoptr(Json) body =
        json_from_fields(FIELDS({"id", as_text(id)}, {"phoneNumbers", as_texts(numbers)},
                                {"ttl", as_int(MAX(provider_time_left(outgoing, SECOND), 5))}));
    json_put(json_add_object(body, "textMessage"), "text", as_text(outgoing->text));
    g_autofree char *url = provider_url(provider, "/messages");
    HttpRequest *request = http_request_new("POST", url);
    request->user = g_strdup(provider->user);
    request->password = g_strdup(provider->secret);
    http_request_set_body(request, "application/json", json_format(body));
    return request;
}

static SendResult interpret(const HttpResponse *response)
{
    long status = response->status;
    if (status == 202)
        return send_result(OUTCOME_ACCEPTED, "queued for the phone");
    if (status == 409)
        return send_result(OUTCOME_ACCEPTED, "it had the message already");
    if (status == 400)
        return send_refusal(status, "HTTP 400; it refuses the number or the text");
    if (status == 401 || status == 403)
        return send_result(OUTCOME_ACCOUNT, "login refused; check username and password");
    if (status == 429 || status == 503)
        return send_result(OUTCOME_RETRY, "HTTP %ld; its queue is full", status);
    if (status >= 500)
        return send_result(OUTCOME_UNKNOWN, "HTTP %ld", status);
    return send_result(OUTCOME_ACCOUNT, "HTTP %ld; check url", status);
}

/* The phone's clock may be anything, so the age is not judged. A repeat changes nothing. */
static bool is_signed(const Provider *provider, const Incoming *incoming)
{
    const char *timestamp = web_header(incoming->request, "x-timestamp");
    return timestamp != NULL && provider_is_hmac_hex(provider, incoming, timestamp,
                                                     web_header(incoming->request, "x-signature"));
}

static void read_reply(const Json *payload, Callback *callback)
{
    const char *sender = json_string(json_member(payload, "sender"));
    callback->kind = CALLBACK_REPLY;
    callback->phone =
        g_strdup(sender != NULL ? sender : json_string(json_member(payload, "phoneNumber")));
    callback->text = text_trimmed(json_string(json_member(payload, "message")));
    /* The id is made from the content, so the same words on another day may have it too. */
    callback->reference = g_strjoin(" ", json_string(json_member(payload, "messageId")),
                                    json_string(json_member(payload, "receivedAt")), NULL);
    if (*callback->reference == '\0')
        g_clear_pointer(&callback->reference, g_free);
}

static void read_receipt(const Json *payload, ReceiptStatus status, Callback *callback)
{
    const char *id = json_string(json_member(payload, "messageId"));
    /* The phone reports on what others send through it, too. */
    if (id == NULL || !g_regex_match_simple("^[0-9a-f]{32}-[0-9]+\\z", id, 0, 0))
        return;
    callback->kind = CALLBACK_RECEIPT;
    callback->status = status;
    callback->message_id = id_from_text(id);
    callback->reference = g_strdup(id);
    /* A generic failure, as for airtime, is also given for texts that do arrive. */
    const char *reason = json_string(json_member(payload, "reason"));
    if (status == RECEIPT_FAILED && reason != NULL &&
        g_regex_match_simple("RESULT_ERROR_(NO_SERVICE|RADIO_OFF)", reason, 0, 0))
        callback->cause = CAUSE_NOT_SENT;
}

static bool read_callbacks(const Incoming *incoming, GPtrArray *callbacks, GError **error)
{
    g_autoptr(Json) object = json_parse_object(incoming->request->body, error);
    const char *event = json_string(json_member(object, "event"));
    Json *payload = json_member(object, "payload");
    Json *batch = text_equal(event, "sms:batch:received") ? json_member(payload, "messages") : NULL;
    for (size_t i = 0; i < json_length(batch); i++)
        read_reply(json_item(batch, i), callbacks_add(callbacks));
    if (text_equal(event, "sms:received"))
        read_reply(payload, callbacks_add(callbacks));
    else if (text_equal(event, "sms:sent"))
        read_receipt(payload, RECEIPT_SENT, callbacks_add(callbacks));
    else if (text_equal(event, "sms:delivered"))
        read_receipt(payload, RECEIPT_DELIVERED, callbacks_add(callbacks));
    else if (text_list_has("sms:failed,sms:cancelled", event))
        read_receipt(payload, RECEIPT_FAILED, callbacks_add(callbacks));
    return object != NULL;
}

const ProviderType PROVIDER_ANDROID = {
    .name = "android",
    .summary = "SMS from a phone that runs SMS Gateway for Android",
    .channel = CHANNEL_SMS,
    .is_idempotent = true,
    .settings = SETTINGS,
    .check = check,
    .prepare = prepare,
    .interpret = interpret,
    .hooks = "receipt,reply",
    .is_signed = is_signed,
    .read_callbacks = read_callbacks,
    .calls_back_in_json = true,
};
