/* The addresses at which providers call us back, and the checks on what arrives there. */
#include "processor/providers/provider.h"

#include "common/base/text.h"
#include "common/http/form.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_REPLY 4096
#define LONGEST_SENDER 100

char *provider_callback_url(const Provider *provider, const char *public_url, const char *hook)
{
    if (public_url == NULL || !text_list_has(provider->type->hooks, hook))
        return NULL;
    const char *token = provider->type->is_signed == NULL ? provider->callback_token : NULL;
    return g_build_path("/", public_url, HOOKS_PATH, provider->name, hook, token, NULL);
}

static bool is_genuine(const Provider *provider, const CallbackAddress *address,
                       const Incoming *incoming)
{
    if (!text_list_has(provider->type->hooks, address->hook))
        return false;
    if (provider->type->is_signed != NULL)
        return provider->type->is_signed(provider, incoming);
    return provider->callback_token != NULL && address->token != NULL &&
           crypto_same_text(provider->callback_token, address->token);
}

static void shorten(char **text, glong limit)
{
    g_autofree char *whole = *text;
    *text = text_shortened(whole, limit);
}

static bool check_callback(Callback *callback, GError **error)
{
    shorten(&callback->text, LONGEST_REPLY);
    shorten(&callback->phone, LONGEST_SENDER);
    if (!g_str_is_ascii(callback->message_id.text))
        return fail(error, ERROR_INVALID, "id: is not one of our messages'");
    if (callback->kind == CALLBACK_RECEIPT && callback->status == RECEIPT_NONE)
        callback->kind = CALLBACK_NOTHING;
    bool needs_sender = callback->kind != CALLBACK_RECEIPT && callback_is_news(callback);
    return !needs_sender || callback->phone != NULL ||
           fail(error, ERROR_INVALID, "the sender's number is missing");
}

bool provider_read_callbacks(const Provider *provider, const CallbackAddress *address,
                             const WebRequest *request, GPtrArray *callbacks, char **answer,
                             GError **error)
{
    g_autofree char *body = text_from_bytes(request->body);
    g_autoptr(GPtrArray) query = form_new();
    g_autoptr(GPtrArray) form = form_new();
    /* From the setting, since behind a proxy the request names neither our scheme nor our host. */
    g_autofree char *url = address->public_url != NULL
                               ? g_build_path("/", address->public_url, request->target, NULL)
                               : NULL;
    const Incoming incoming = {provider, address->hook, url, request, query, form};
    bool readable = form_parse(query, web_query(request), NULL) &&
                    (provider->type->calls_back_in_json || form_parse(form, body, NULL));
    if (readable && provider->type->handshake != NULL && text_equal(request->method, "GET")) {
        text_replace(answer, provider->type->handshake(provider, &incoming));
        return *answer != NULL || fail(error, ERROR_DENIED, CALLBACK_REFUSAL);
    }
    if (!readable || !is_genuine(provider, address, &incoming))
        return fail(error, ERROR_DENIED, CALLBACK_REFUSAL);

    if (!provider->type->read_callbacks(&incoming, callbacks, error))
        return false;
    for (guint i = 0; i < callbacks->len; i++)
        if (!check_callback(callbacks->pdata[i], error))
            return false;
    return true;
}

Instant provider_callback_due(const Provider *provider, Instant now)
{
    bool must_call_back = provider->quiet_after > 0 && provider->signing_key != NULL;
    return must_call_back ? now + provider->quiet_after : NEVER;
}

bool provider_is_hmac_hex(const Provider *provider, const Incoming *incoming, const char *more,
                          const char *signature)
{
    const char *key = provider->signing_key;
    if (key == NULL || signature == NULL)
        return false;
    gsize size = 0;
    const char *body = g_bytes_get_data(incoming->request->body, &size);
    g_autoptr(GString) content = g_string_append(g_string_new_len(body, (gssize)size), more);
    Digest digest = crypto_hmac(key, strlen(key), content->str, content->len);
    g_autofree char *expected = text_hex(digest.bytes, sizeof digest.bytes);
    return crypto_same_text(expected, signature);
}

Instant provider_read_time(const char *text)
{
    int64_t seconds = 0;
    WrittenTime time = {0};
    if (text != NULL && g_ascii_string_to_signed(text, 10, 1, G_MAXUINT32, &seconds, NULL))
        return seconds * SECOND;
    return text != NULL && written_time_parse(text, &time, NULL) ? time.at : NEVER;
}

char *provider_receipt_url(const Outgoing *outgoing, const char *more)
{
    if (outgoing->receipt_url == NULL)
        return NULL;
    return g_strdup_printf("%s?id=%s&attempt=%" PRId64 "%s", outgoing->receipt_url,
                           outgoing->id.text, outgoing->attempt, more);
}

void provider_read_receipt_url(const Incoming *incoming, Callback *callback)
{
    const char *attempt = form_text(incoming->query, "attempt");
    callback->kind = CALLBACK_RECEIPT;
    callback->message_id = id_from_text(form_text(incoming->query, "id"));
    if (attempt != NULL)
        g_ascii_string_to_signed(attempt, 10, 1, G_MAXINT, &callback->attempt, NULL);
}
