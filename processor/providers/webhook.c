/* POSTs each message as JSON, signed as the Standard Webhooks specification says. */
#include "common/base/text.h"
#include "processor/providers/provider.h"

#include <inttypes.h>
#include <string.h>

#define SECRET_PREFIX "whsec_"
#define OLDEST_CALLBACK (5 * MINUTE)

/* clang-format off */
static const Setting SETTINGS[] = {
    {"url", setting_text, PROVIDER_AT(url), .required = true, .help = "where to POST"},
    {"secret", setting_text, PROVIDER_AT(secret), .secret = true,
     .help = "the signing key: whsec_ and base64, or any other text as it is"},
    {"idempotent", setting_switch, PROVIDER_AT(idempotent), "no",
     .help = "it drops a repeated Idempotency-Key, so an unanswered request may be made again"},
    PROVIDER_REPLIES,
    PROVIDER_LIMITS("400"),
};
/* clang-format on */

static GBytes *signing_key(const char *secret)
{
    if (!g_str_has_prefix(secret, SECRET_PREFIX))
        return g_bytes_new(secret, strlen(secret));
    gsize size = 0;
    guchar *key = g_base64_decode(secret + strlen(SECRET_PREFIX), &size);
    return g_bytes_new_take(key, size);
}

static char *signature_of(const char *secret, const char *id, const char *timestamp,
                          const char *body)
{
    g_autofree char *content = g_strjoin(".", id, timestamp, body, NULL);
    g_autoptr(GBytes) key = signing_key(secret);
    Digest digest =
        crypto_hmac(g_bytes_get_data(key, NULL), g_bytes_get_size(key), content, strlen(content));
    g_autofree char *encoded = g_base64_encode(digest.bytes, sizeof digest.bytes);
    return g_strconcat("v1,", encoded, NULL);
}

static void sign(HttpRequest *request, const char *secret, const char *id)
{
    g_autofree char *timestamp = g_strdup_printf("%" PRId64, instant_now() / SECOND);
    g_autofree char *signature = signature_of(secret, id, timestamp, request->body);
    http_request_add_header(request, "webhook-id", id);
    http_request_add_header(request, "webhook-timestamp", timestamp);
    http_request_add_header(request, "webhook-signature", signature);
}

static bool check(const Provider *provider, GError **error)
{
    if (provider->takes_replies && provider->secret == NULL)
        return fail(error, ERROR_INVALID, "replies: needs a secret, with which they are signed");
    g_autoptr(GBytes) key = provider->secret != NULL ? signing_key(provider->secret) : NULL;
    return key == NULL || g_bytes_get_size(key) > 0 ||
           fail(error, ERROR_INVALID, "secret: what follows " SECRET_PREFIX " must be base64");
}

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    HttpRequest *request = http_request_new("POST", provider->url);
    http_request_set_body(request, "application/json", provider_json(outgoing));
    http_request_add_header(request, "Idempotency-Key", outgoing->id.text);
    if (provider->secret != NULL)
        sign(request, provider->secret, outgoing->id.text);
    return request;
}

static SendResult interpret(const HttpResponse *response)
{
    long status = response->status;
    if (status < 300)
        return send_result(OUTCOME_ACCEPTED, "HTTP %ld", status);
    /* A gateway gave up waiting, or the receiver points at a result: either may follow a send. */
    if (status == 504 || status == 303)
        return send_result(OUTCOME_UNKNOWN, "HTTP %ld", status);
    if (status < 400)
        return send_result(OUTCOME_ACCOUNT, "HTTP %ld, a redirect; set url to its target", status);
    if (status == 408 || status == 429 || status >= 500)
        return send_result(OUTCOME_RETRY, "HTTP %ld", status);
    /* A gateway that has shut us out may say so in any of these ways by turns. */
    if (status >= 401 && status <= 404)
        return send_refusal(401, "HTTP %ld; check url, secret and the gateway's account", status);
    return send_refusal(status, "HTTP %ld", status);
}

static bool is_signed(const Provider *provider, const Incoming *incoming)
{
    const char *id = web_header(incoming->request, "webhook-id");
    const char *timestamp = web_header(incoming->request, "webhook-timestamp");
    const char *header = web_header(incoming->request, "webhook-signature");
    int64_t now = instant_now() / SECOND;
    if (provider->secret == NULL || id == NULL || timestamp == NULL || header == NULL ||
        !g_ascii_string_to_signed(timestamp, 10, now - OLDEST_CALLBACK / SECOND,
                                  now + OLDEST_CALLBACK / SECOND, NULL, NULL))
        return false;

    g_autofree char *body = text_from_bytes(incoming->request->body);
    g_autofree char *expected = signature_of(provider->secret, id, timestamp, body);
    g_auto(GStrv) signatures = g_strsplit(header, " ", -1);
    for (char **signature = signatures; *signature != NULL; signature++)
        if (crypto_same_text(*signature, expected))
            return true;
    return false;
}

static bool read_receipt(const Json *object, Callback *callback, GError **error)
{
    const char *id = json_string(json_member(object, "id"));
    const char *status = json_string(json_member(object, "status"));
    callback->kind = CALLBACK_RECEIPT;
    callback->message_id = id_from_text(id);
    callback->opted_out = text_alike(status, "opted_out");
    callback->status = callback->opted_out ? RECEIPT_FAILED : receipt_from_name(status);
    if (id == NULL)
        return fail(error, ERROR_INVALID, "id: is missing");
    return callback->status != RECEIPT_NONE ||
           fail(error, ERROR_INVALID, "status: must be sent, delivered, failed or opted_out");
}

static bool read_callbacks(const Incoming *incoming, GPtrArray *callbacks, GError **error)
{
    Callback *callback = callbacks_add(callbacks);
    g_autoptr(Json) object = json_parse_object(incoming->request->body, error);
    if (object == NULL)
        return false;
    if (text_equal(incoming->hook, "receipt"))
        return read_receipt(object, callback, error);
    callback->kind = text_equal(incoming->hook, "reply") ? CALLBACK_REPLY : CALLBACK_OPT_OUT;
    callback->reference = text_printable(web_header(incoming->request, "webhook-id"));
    callback->written_at = provider_read_time(json_string(json_member(object, "writtenAt")));
    if (callback->written_at == NEVER)
        callback->written_at =
            provider_read_time(web_header(incoming->request, "webhook-timestamp"));
    return json_read_text(object, "from", &callback->phone, error) &&
           json_read_text(object, "text", &callback->text, error);
}

const ProviderType PROVIDER_WEBHOOK = {
    .name = "webhook",
    .summary = "POSTs each message as JSON to a gateway of your own",
    .channel = CHANNEL_SMS,
    .settings = SETTINGS,
    .check = check,
    .prepare = prepare,
    .interpret = interpret,
    .hooks = "receipt,reply,optout",
    .is_signed = is_signed,
    .read_callbacks = read_callbacks,
    .calls_back_in_json = true,
};
