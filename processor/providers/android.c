/* SMS Gateway for Android, on the phone itself or through its relay. It drops a repeated id. */
#include "processor/providers/provider.h"

#include "common/base/text.h"

#include <inttypes.h>

/* The app's words for the failures that prove that nothing left the phone. A generic failure, as
 * for airtime, is also given for texts that do arrive. */
#define NEVER_LEFT                                                                               \
    "^Can't send message: |^TTL expired|No SIMs found|Invalid phone number|"                     \
    "RESULT_(ERROR_NO_SERVICE|ERROR_RADIO_OFF|(RIL_)?RADIO_NOT_AVAILABLE|RIL_NETWORK_NOT_READY|" \
    "RIL_SIM_ABSENT)"
#define LOGIN_REFUSED "login refused; check username and password"

/* clang-format off */
static const Setting SETTINGS[] = {
    {"url", setting_text, PROVIDER_AT(url), .required = true,
     .help = "the phone, as http://ADDRESS:8080, or a relay, as https://api.sms-gate.app/3rdparty/v1"},
    {"username", setting_text, PROVIDER_AT(user), .required = true, .help = "as the app shows it"},
    {"password", setting_text, PROVIDER_AT(secret), .required = true, .secret = true,
     .help = "as the app shows it"},
    {"device_id", setting_text, PROVIDER_AT(device), .most = 100,
     .help = "the phone that sends; unset, the account's only one is found and kept"},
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

static HttpRequest *request_for(const Provider *provider, const char *method, const char *path)
{
    HttpRequest *request = provider_new_request(provider, method, path);
    request->user = g_strdup(provider->user);
    request->password = g_strdup(provider->secret);
    return request;
}

/* Gives the answer's JSON if its status is 200, and otherwise NULL. *status is 0 for no answer. */
static Json *ask(const Provider *provider, const char *method, const char *path, long *status)
{
    g_autoptr(HttpRequest) request = request_for(provider, method, path);
    g_autoptr(HttpResponse) response = provider_perform(provider, request);
    *status = response->status;
    return *status == 200 ? json_parse(response->body->str, response->body->len, NULL) : NULL;
}

static const char *text_or_empty(const Json *object, const char *name)
{
    const char *text = json_string(json_member(object, name));
    return text != NULL ? text : "";
}

static void explain_status(long status, GError **error)
{
    if (status == 401 || status == 403)
        error_set(error, ERROR_UNAVAILABLE, LOGIN_REFUSED);
    else if (status == 0)
        error_set(error, ERROR_UNAVAILABLE, "no answer came; check url and the network");
    else
        error_set(error, ERROR_UNAVAILABLE, "HTTP %ld, without what was asked for; check url",
                  status);
}

static void refuse_to_choose(const Json *phones, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < json_length(phones); i++) {
        const Json *phone = json_item(phones, i);
        g_string_append_printf(list, "%s%.100s (%.40s, last seen %.10s)", i > 0 ? ", " : "",
                               text_or_empty(phone, "id"), text_or_empty(phone, "name"),
                               text_or_empty(phone, "lastSeen"));
    }
    g_autofree char *shown = text_printable(list->str);
    error_set(error, ERROR_USAGE,
              "the account has %zu phones, so choose one with --set device_id=ID: %s",
              json_length(phones), shown);
}

/* Unless it is told which, the relay gives each request to any of the account's phones. */
static char *discover(const Provider *provider, GError **error)
{
    long status = 0;
    g_autoptr(Json) phones = ask(provider, "GET", "/devices", &status);
    /* The phone's own server has the list under this name. */
    if (status == 404)
        phones = ask(provider, "GET", "/device", &status);
    const char *first = text_or_empty(json_item(phones, 0), "id");
    if (json_length(phones) > 1)
        refuse_to_choose(phones, error);
    else if (*first != '\0')
        return g_strdup(first);
    else if (json_is_array(phones))
        error_set(error, ERROR_UNAVAILABLE, "the account has no phone; put the app online");
    else
        explain_status(status, error);
    return NULL;
}

/* The phone keeps the id of one that has failed, and would drop a resend as a repeat. */
static char *id_for(const Outgoing *outgoing)
{
    return g_strdup_printf("%s-%" PRId64, outgoing->id.text, outgoing->undelivered);
}

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    g_autofree char *id = id_for(outgoing);
    g_autoptr(GPtrArray) numbers = text_split_list(outgoing->to);
    g_autoptr(Json) body =
        json_from_fields(FIELDS({"id", as_text(id)}, {"deviceId", as_text(provider->device)},
                                {"phoneNumbers", as_texts(numbers)},
                                {"ttl", as_int(MAX(provider_time_left(outgoing, SECOND), 5))}));
    json_put(json_add_object(body, "textMessage"), "text", as_text(outgoing->text));
    HttpRequest *request = request_for(provider, "POST", "/messages");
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
    if (status == 400 &&
        g_regex_match_simple("select device|device ID", response->body->str, G_REGEX_RAW, 0))
        return send_result(OUTCOME_ACCOUNT, "the account has no such phone; `provider set --set "
                                            "device_id=` lists those that it has");
    if (status == 400)
        return send_refusal(status, "HTTP 400; it refuses the number or the text");
    if (status == 401 || status == 403)
        return send_result(OUTCOME_ACCOUNT, LOGIN_REFUSED);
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
    callback->written_at = provider_read_time(json_string(json_member(payload, "receivedAt")));
    /* The id is made from the content, so the same words on another day may have it too. */
    callback->reference = g_strjoin(" ", json_string(json_member(payload, "messageId")),
                                    json_string(json_member(payload, "receivedAt")), NULL);
    if (*callback->reference == '\0')
        g_clear_pointer(&callback->reference, g_free);
}

static void read_receipt(const char *id, ReceiptStatus status, bool never_left, Callback *callback)
{
    /* The phone reports on what others send through it, too. */
    if (!g_regex_match_simple("^[0-9a-f]{32}-[0-9]+\\z", id, 0, 0))
        return;
    callback->kind = CALLBACK_RECEIPT;
    callback->status = status;
    callback->message_id = id_from_text(id);
    callback->reference = g_strdup(id);
    callback->cause = never_left ? CAUSE_NOT_SENT : CAUSE_UNSTATED;
}

static void read_cancellation(const char *id, Callback *callback)
{
    read_receipt(id, RECEIPT_FAILED, true, callback);
    callback->detail = g_strdup("recalled before it left the phone");
}

static bool proves_it_never_left(const char *reason)
{
    return g_regex_match_simple(NEVER_LEFT, reason, 0, 0);
}

/* The relay says Cancelling until the phone has agreed, which may be too late. */
static bool recall(const Provider *provider, const Outgoing *outgoing, bool wants_it_back,
                   Callback *receipt, GError **error)
{
    g_autofree char *id = id_for(outgoing);
    g_autofree char *path = g_strconcat("/messages/", id, NULL);
    long status = 0;
    g_autoptr(Json) message = ask(provider, wants_it_back ? "DELETE" : "GET", path, &status);
    /* A message that is no longer pending cannot be deleted, and only a GET says why. */
    if (message == NULL && wants_it_back && status != 0)
        message = ask(provider, "GET", path, &status);
    if (message == NULL) {
        explain_status(status, error);
        return false;
    }
    const char *state = text_or_empty(message, "state");
    const char *reason = text_or_empty(json_item(json_member(message, "recipients"), 0), "error");
    if (text_equal(state, "Cancelled"))
        read_cancellation(id, receipt);
    else if (text_equal(state, "Failed"))
        read_receipt(id, RECEIPT_FAILED, proves_it_never_left(reason), receipt);
    else if (text_equal(state, "Delivered"))
        read_receipt(id, RECEIPT_DELIVERED, false, receipt);
    else if (text_equal(state, "Sent"))
        read_receipt(id, RECEIPT_SENT, false, receipt);
    return true;
}

/* Another phone of the account says nothing of whether ours is on. */
static bool is_from_our_phone(const Provider *provider, const Json *webhook)
{
    const char *device = text_or_empty(webhook, "deviceId");
    return provider->device == NULL || *device == '\0' || text_equal(device, provider->device);
}

static bool read_callbacks(const Incoming *incoming, GPtrArray *callbacks, GError **error)
{
    g_autoptr(Json) object = json_parse_object(incoming->request->body, error);
    const char *event = json_string(json_member(object, "event"));
    Json *payload = json_member(object, "payload");
    const char *id = text_or_empty(payload, "messageId");
    Json *batch = text_equal(event, "sms:batch:received") ? json_member(payload, "messages") : NULL;
    for (size_t i = 0; i < json_length(batch); i++)
        read_reply(json_item(batch, i), callbacks_add(callbacks));
    if (text_equal(event, "sms:received"))
        read_reply(payload, callbacks_add(callbacks));
    else if (text_equal(event, "sms:sent"))
        read_receipt(id, RECEIPT_SENT, false, callbacks_add(callbacks));
    else if (text_equal(event, "sms:delivered"))
        read_receipt(id, RECEIPT_DELIVERED, false, callbacks_add(callbacks));
    else if (text_equal(event, "sms:cancelled"))
        read_cancellation(id, callbacks_add(callbacks));
    else if (text_equal(event, "sms:failed"))
        read_receipt(id, RECEIPT_FAILED, proves_it_never_left(text_or_empty(payload, "reason")),
                     callbacks_add(callbacks));
    if (is_from_our_phone(incoming->provider, object))
        callbacks_add(callbacks)->kind = CALLBACK_SIGN_OF_LIFE;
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
    .discovered_key = "device_id",
    .discover = discover,
    .recall = recall,
    .hooks = "receipt,reply",
    .is_signed = is_signed,
    .read_callbacks = read_callbacks,
    .calls_back_in_json = true,
};
