/* Meta's Cloud API. It is not idempotent, and most of its refusals come later, by webhook. */
#include "processor/providers/provider.h"

#include "common/base/text.h"
#include "common/http/form.h"

#include <inttypes.h>
#include <string.h>

#define NOT_ON_WHATSAPP 131026
#define SIGNATURE_PREFIX "sha256="
/* A button's payload is "confirm." or "cancel.", and then the same as a status gives back. */
#define ATTEMPT_FORM "^(?:(confirm|cancel)\\.)?([0-9a-f]{32})\\.([0-9]{1,9})\\z"

/* clang-format off */
static const Setting SETTINGS[] = {
    {"phone_number_id", setting_text, PROVIDER_AT(sender), .required = true,
     .help = "Meta's id for your number, which is not the number"},
    {"access_token", setting_text, PROVIDER_AT(secret), .required = true, .secret = true,
     .help = "a system user's permanent token"},
    {"app_secret", setting_text, PROVIDER_AT(signing_key), .required = true, .secret = true,
     .help = "with which Meta signs its webhooks"},
    {"verify_token", setting_text, PROVIDER_AT(verify_token), .required = true, .secret = true,
     .help = "any words; give Meta the same with the webhook's URL"},
    {"templates", setting_approved_texts, PROVIDER_AT(approved), .document = true,
     .help = "approved templates by language and kind, as templates_file=FILE; unset, ours in English"},
    {"url", setting_text, PROVIDER_AT(url), "https://graph.facebook.com/v23.0", .help = "the base URL"},
    PROVIDER_LIMITS("40"),
};

static const GatewayCode FAILURES[] = {
    {0, OUTCOME_ACCOUNT, .meaning = "login refused; check access_token"},
    {1, OUTCOME_UNKNOWN, .meaning = "Meta does not know what went wrong"},
    {2, OUTCOME_RETRY, .meaning = "Meta is unavailable"},
    {3, OUTCOME_ACCOUNT, .meaning = "the app lacks a permission"},
    {4, OUTCOME_RETRY, .meaning = "too many requests"},
    {10, OUTCOME_ACCOUNT, .meaning = "the app lacks a permission"},
    {33, OUTCOME_ACCOUNT, .meaning = "there is no such number; check phone_number_id"},
    {100, OUTCOME_FAILED, .meaning = "a parameter is refused; check phone_number_id"},
    {190, OUTCOME_ACCOUNT, .meaning = "the token has expired; check access_token"},
    {200, OUTCOME_ACCOUNT, "the app lacks a permission", .last = 299},
    {368, OUTCOME_ACCOUNT, .meaning = "the account is blocked for breaking a policy"},
    {80007, OUTCOME_RETRY, .meaning = "too many requests"},
    {130403, OUTCOME_FAILED, .meaning = "your account has blocked the number"},
    {130429, OUTCOME_RETRY, .meaning = "too many messages"},
    {130472, OUTCOME_FAILED, .meaning = "Meta keeps messages from that number"},
    {130497, OUTCOME_ACCOUNT, .meaning = "the account may not write to that country"},
    {131000, OUTCOME_UNKNOWN, .meaning = "Meta does not know what went wrong"},
    {131005, OUTCOME_ACCOUNT, .meaning = "the app lacks a permission"},
    {131008, OUTCOME_FAILED, "a parameter is missing or refused", .last = 131009},
    {131016, OUTCOME_RETRY, .meaning = "Meta is unavailable"},
    {131021, OUTCOME_FAILED, .meaning = "that is the sender's own number"},
    {NOT_ON_WHATSAPP, OUTCOME_FAILED, .meaning = "the number is not on WhatsApp",
     .reason = REASON_NOT_ON_WHATSAPP, .blames_recipient = true},
    {131031, OUTCOME_ACCOUNT, .meaning = "the account is locked"},
    {131037, OUTCOME_ACCOUNT, .meaning = "the sender's display name awaits approval"},
    {131042, OUTCOME_ACCOUNT, .meaning = "payment has failed; check the account's billing"},
    {131045, OUTCOME_ACCOUNT, .meaning = "the sender's number is not registered"},
    {131047, OUTCOME_FAILED, .meaning = "the patient has not written for 24 hours"},
    {131048, OUTCOME_ACCOUNT, .meaning = "the account is limited for spam"},
    {131049, OUTCOME_FAILED, .meaning = "Meta chose not to deliver it"},
    {131050, OUTCOME_FAILED, .meaning = "the patient takes no marketing; make the template Utility"},
    {131056, OUTCOME_RETRY, .meaning = "too many messages to one number"},
    {131057, OUTCOME_RETRY, .meaning = "the account is under maintenance"},
    {131064, OUTCOME_ACCOUNT, .meaning = "the account is limited for templates in the wrong category"},
    {132000, OUTCOME_FAILED, "the template is not approved as `provider show` gives it", .last = 132016},
    {133004, OUTCOME_RETRY, .meaning = "Meta is unavailable"},
    {133010, OUTCOME_ACCOUNT, .meaning = "the sender's number is not registered"},
    {135000, OUTCOME_FAILED, .meaning = "the request is refused"},
    {0},
};
/* clang-format on */

static bool check(const Provider *provider, GError **error)
{
    return g_regex_match_simple("^[0-9]+\\z", provider->sender, 0, 0) ||
           fail(error, ERROR_INVALID,
                "phone_number_id: give the digits of Meta's id, not a number");
}

static void put_template(Json *body, const FilledText *filled, const char *attempt)
{
    static const char *const BUTTONS[][2] = {{"0", "confirm"}, {"1", "cancel"}};
    Json *template = json_add_object(body, "template");
    json_put(template, "name", as_text(filled->name));
    json_put_child(template, "language",
                   json_from_fields(FIELDS({"policy", as_text("deterministic")},
                                           {"code", as_text(filled->language)})));
    Json *text = json_add_item(template, "components", FIELDS({"type", as_text("body")}));
    RowSink parameters = json_put_rows(text, "parameters");
    for (guint i = 0; i < filled->parameters->len; i++)
        SINK_ROW(parameters, {"type", as_text("text")},
                 {"text", as_text(filled->parameters->pdata[i])});
    for (size_t i = 0; filled->has_buttons && i < G_N_ELEMENTS(BUTTONS); i++) {
        g_autofree char *payload = g_strjoin(".", BUTTONS[i][1], attempt, NULL);
        Json *button =
            json_add_item(template, "components",
                          FIELDS({"type", as_text("button")}, {"sub_type", as_text("quick_reply")},
                                 {"index", as_text(BUTTONS[i][0])}));
        json_add_item(button, "parameters",
                      FIELDS({"type", as_text("payload")}, {"payload", as_text(payload)}));
    }
}

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    g_autofree char *attempt = g_strdup_printf("%s.%" PRId64, outgoing->id.text, outgoing->attempt);
    g_autoptr(Json) body = json_from_fields(
        FIELDS({"messaging_product", as_text("whatsapp")},
               {"recipient_type", as_text("individual")}, {"to", as_text(outgoing->to)},
               {"type", as_text(outgoing->approved != NULL ? "template" : "text")},
               {"biz_opaque_callback_data", as_text(attempt)}));
    if (outgoing->approved != NULL)
        put_template(body, outgoing->approved, attempt);
    else
        json_put(json_add_object(body, "text"), "body", as_text(outgoing->text));
    g_autofree char *path = g_strdup_printf("/%s/messages", provider->sender);
    g_autofree char *bearer = g_strconcat("Bearer ", provider->secret, NULL);
    HttpRequest *request = provider_new_request(provider, "POST", path);
    http_request_add_header(request, "Authorization", bearer);
    http_request_set_body(request, "application/json", json_format(body));
    return request;
}

/* NULL for one that is not listed. *code is -1 if there is none. */
static const GatewayCode *failure_of(const Json *error, int64_t *code)
{
    *code = -1;
    return json_read_count(error, "code", G_MAXINT, code, NULL)
               ? provider_find_code(FAILURES, *code)
               : NULL;
}

static const char *text_at(const Json *object, const char *name)
{
    return json_string(json_member(object, name));
}

/* Meta writes a user's id as a number without its +. NULL for NULL. */
static char *number_of(const char *user_id)
{
    return user_id != NULL ? g_strconcat("+", user_id, NULL) : NULL;
}

static SendResult interpret_acceptance(const Json *reply)
{
    const char *id = text_at(json_item(json_member(reply, "messages"), 0), "id");
    if (id == NULL)
        return send_result(OUTCOME_UNKNOWN, "an answer that is not Meta's; check url");
    SendResult result = send_result(OUTCOME_ACCEPTED, "accepted");
    g_strlcpy(result.reference, id, sizeof result.reference);
    const Json *contact = json_item(json_member(reply, "contacts"), 0);
    g_autofree char *known_as = number_of(text_at(contact, "wa_id"));
    if (known_as != NULL && !text_equal(known_as, text_at(contact, "input")))
        g_strlcpy(result.alias, known_as, sizeof result.alias);
    return result;
}

static SendResult interpret(const HttpResponse *response)
{
    long status = response->status;
    g_autoptr(Json) reply = json_parse(response->body->str, response->body->len, NULL);
    if (status < 300)
        return interpret_acceptance(reply);
    int64_t code = 0;
    const GatewayCode *failure = failure_of(json_member(reply, "error"), &code);
    if (failure == NULL && status >= 500)
        return send_result(OUTCOME_UNKNOWN, "HTTP %ld", status);
    if (failure == NULL && status == 429)
        return send_result(OUTCOME_RETRY, "HTTP 429");
    if (failure == NULL && code < 0)
        return send_result(OUTCOME_ACCOUNT, "HTTP %ld; check url", status);
    if (failure == NULL)
        return send_refusal(code, "error %" PRId64 "; look it up among Meta's error codes", code);
    return provider_result_of_code(failure, "error", code);
}

static const char *handshake(const Provider *provider, const Incoming *incoming)
{
    const char *token = form_text(incoming->query, "hub.verify_token");
    bool is_ours = text_equal(form_text(incoming->query, "hub.mode"), "subscribe") &&
                   token != NULL && crypto_same_text(token, provider->verify_token);
    return is_ours ? form_text(incoming->query, "hub.challenge") : NULL;
}

static bool is_signed(const Provider *provider, const Incoming *incoming)
{
    const char *header = web_header(incoming->request, "x-hub-signature-256");
    return header != NULL && g_str_has_prefix(header, SIGNATURE_PREFIX) &&
           provider_is_hmac_hex(provider, incoming, "", header + strlen(SIGNATURE_PREFIX));
}

static void read_attempt(const char *ours, Callback *callback)
{
    g_auto(GStrv) parts = g_regex_split_simple(ATTEMPT_FORM, ours != NULL ? ours : "", 0, 0);
    if (g_strv_length(parts) < 4)
        return;
    if (*parts[1] != '\0')
        callback->tapped = text_equal(parts[1], "cancel") ? INTENT_CANCEL : INTENT_CONFIRM;
    callback->message_id = id_from_text(parts[2]);
    callback->attempt = g_ascii_strtoll(parts[3], NULL, 10);
}

static void read_failure(const Json *status, Callback *callback)
{
    int64_t code = 0;
    const GatewayCode *failure = failure_of(json_item(json_member(status, "errors"), 0), &code);
    callback->detail = g_strdup_printf("error %" PRId64 ": %s", code,
                                       failure != NULL ? failure->meaning : "not a known one");
    if (failure == NULL || failure->outcome == OUTCOME_UNKNOWN)
        return;
    callback->cause = failure->outcome == OUTCOME_ACCOUNT ? CAUSE_ACCOUNT : CAUSE_NOT_SENT;
    if (code == NOT_ON_WHATSAPP)
        callback->cause = CAUSE_NOT_ON_CHANNEL;
}

static void read_status(const Json *status, Callback *callback)
{
    const char *name = text_at(status, "status");
    callback->kind = CALLBACK_RECEIPT;
    callback->status = text_equal(name, "read") ? RECEIPT_DELIVERED : receipt_from_name(name);
    if (text_at(status, "id") != NULL)
        callback->reference = g_strndup(text_at(status, "id"), REFERENCE_LIMIT);
    read_attempt(text_at(status, "biz_opaque_callback_data"), callback);
    /* Another program's message to the same person must not be matched to ours by its number. */
    if (callback->attempt != 0)
        callback->phone = number_of(text_at(status, "recipient_id"));
    if (callback->status == RECEIPT_FAILED)
        read_failure(status, callback);
}

/* Staff are told of a voice note or a picture, which nobody else would ever see. */
static char *words_of(const Json *message)
{
    const char *type = text_at(message, "type");
    const Json *content = type != NULL ? json_member(message, type) : NULL;
    if (text_equal(type, "text"))
        return text_trimmed(text_at(content, "body"));
    if (text_equal(type, "button"))
        return text_trimmed(text_at(content, "text"));
    const char *caption = text_at(content, text_equal(type, "reaction") ? "emoji" : "caption");
    g_autofree char *label = g_strdup_printf("[WhatsApp %s]", type != NULL ? type : "message");
    return g_strjoin(" ", label, caption, NULL);
}

static void read_message(const Json *message, Callback *callback)
{
    const char *from = text_at(message, "from");
    callback->kind = CALLBACK_REPLY;
    callback->reference = g_strdup(text_at(message, "id"));
    callback->phone = from != NULL ? number_of(from) : g_strdup("a WhatsApp user");
    callback->text = words_of(message);
    const char *quoted = text_at(json_member(message, "context"), "id");
    if (quoted != NULL)
        callback->quoted = g_strndup(quoted, REFERENCE_LIMIT);
    int64_t seconds = 0;
    if (json_read_count(message, "timestamp", G_MAXUINT32, &seconds, NULL))
        callback->written_at = seconds * SECOND;
    read_attempt(text_at(json_member(message, "button"), "payload"), callback);
}

static void read_change(const Provider *provider, const Json *value, GPtrArray *callbacks)
{
    /* One app's webhook carries all of its numbers. */
    if (!text_equal(text_at(json_member(value, "metadata"), "phone_number_id"), provider->sender))
        return;
    const Json *statuses = json_member(value, "statuses");
    for (size_t i = 0; i < json_length(statuses); i++)
        read_status(json_item(statuses, i), callbacks_add(callbacks));
    const Json *messages = json_member(value, "messages");
    for (size_t i = 0; i < json_length(messages); i++)
        read_message(json_item(messages, i), callbacks_add(callbacks));
}

static bool read_callbacks(const Incoming *incoming, GPtrArray *callbacks, GError **error)
{
    g_autoptr(Json) object = json_parse_object(incoming->request->body, error);
    const Json *entries = json_member(object, "entry");
    for (size_t i = 0; i < json_length(entries); i++) {
        const Json *changes = json_member(json_item(entries, i), "changes");
        for (size_t j = 0; j < json_length(changes); j++)
            read_change(incoming->provider, json_member(json_item(changes, j), "value"), callbacks);
    }
    return object != NULL;
}

const ProviderType PROVIDER_WHATSAPP = {
    .name = "whatsapp",
    .summary = "WhatsApp through Meta's Cloud API, for patients who have opted in",
    .channel = CHANNEL_WHATSAPP,
    .settings = SETTINGS,
    .check = check,
    .prepare = prepare,
    .interpret = interpret,
    .hooks = "receipt,reply",
    .handshake = handshake,
    .is_signed = is_signed,
    .read_callbacks = read_callbacks,
    .calls_back_in_json = true,
};
