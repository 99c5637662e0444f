/* POSTs each message as JSON, signed as the Standard Webhooks specification says. */
#include "processor/worker/providers/provider.h"

#include <inttypes.h>
#include <string.h>

#define SECRET_PREFIX "whsec_"

/* clang-format off */
static const Setting SETTINGS[] = {
    {"url", setting_text, PROVIDER_AT(url), .required = true, .help = "where to POST"},
    {"secret", setting_text, PROVIDER_AT(secret), .secret = true,
     .help = "the signing key: whsec_ and base64, or any other text as it is"},
    {"idempotent", setting_switch, PROVIDER_AT(idempotent), "no",
     .help = "it drops a repeated Idempotency-Key, so an unanswered call may be made again"},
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

static void sign(HttpRequest *request, const char *secret, const char *id)
{
    g_autofree char *timestamp = g_strdup_printf("%" PRId64, instant_now() / SECOND);
    g_autofree char *content = g_strjoin(".", id, timestamp, request->body, NULL);
    g_autoptr(GBytes) key = signing_key(secret);
    Digest digest =
        crypto_hmac(g_bytes_get_data(key, NULL), g_bytes_get_size(key), content, strlen(content));
    g_autofree char *encoded = g_base64_encode(digest.bytes, sizeof digest.bytes);
    g_autofree char *signature = g_strconcat("v1,", encoded, NULL);
    http_request_add_header(request, "webhook-id", id);
    http_request_add_header(request, "webhook-timestamp", timestamp);
    http_request_add_header(request, "webhook-signature", signature);
}

static bool check(const Provider *provider, GError **error)
{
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
    return send_result(OUTCOME_FAILED, "HTTP %ld", status);
}

const ProviderType PROVIDER_WEBHOOK = {
    .name = "webhook",
    .summary = "POSTs each message as JSON to a gateway of your own",
    .settings = SETTINGS,
    .check = check,
    .prepare = prepare,
    .interpret = interpret,
};
