/*
 * Kannel's sendsms interface. Kannel answers 202 even to a text that it then mangles, so each
 * request states the coding and the character set. deploy/kannel has the gateway's own side.
 */
#include "processor/providers/provider.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/rules/text/segments.h"

#include <string.h>

#define CODING_GSM 0
#define CODING_UCS2 2
#define EVERY_REPORT 31

/* clang-format off */
static const Setting SETTINGS[] = {
    {"url", setting_text, PROVIDER_AT(url), "http://127.0.0.1:13013", .help = "smsbox's base URL"},
    {"username", setting_text, PROVIDER_AT(user), .required = true,
     .help = "a sendsms-user with max-messages = 10 and concatenation = true"},
    {"password", setting_text, PROVIDER_AT(secret), .required = true, .secret = true,
     .help = "that user's password"},
    {"from", setting_text, PROVIDER_AT(sender), .help = "the sender; unset, Kannel's own"},
    PROVIDER_REPLIES,
    PROVIDER_CALLBACK_TOKEN,
    PROVIDER_LIMITS("20"),
};
/* clang-format on */

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    g_autofree char *receipt_url = provider_receipt_url(outgoing, "&status=%d");
    g_autofree char *query = form_format(
        FIELDS({"username", as_text(provider->user)}, {"password", as_text(provider->secret)},
               {"from", as_text(provider->sender)}, {"to", as_text(outgoing->to)},
               {"text", as_text(outgoing->text)}, {"charset", as_text("UTF-8")},
               {"coding", as_int(segments_fit_gsm(outgoing->text) ? CODING_GSM : CODING_UCS2)},
               {"validity", as_int(provider_time_left(outgoing, MINUTE))},
               {"dlr-mask", as_int_or_null(receipt_url != NULL ? EVERY_REPORT : 0)},
               {"dlr-url", as_text(receipt_url)}));
    g_autofree char *path = g_strconcat("/cgi-bin/sendsms?", query, NULL);
    return provider_new_request(provider, "GET", path);
}

static SendResult interpret(const HttpResponse *response)
{
    const char *said = response->body->str;
    long status = response->status;
    if (status == 202 || status == 200)
        return send_result(OUTCOME_ACCEPTED, g_str_has_prefix(said, "3:")
                                                 ? "queued in Kannel while its SMSC link is down"
                                                 : "accepted");
    if (status == 403 && strstr(said, "Not routable") != NULL)
        return send_result(OUTCOME_ACCOUNT, "Kannel has no SMSC for it; check its smsc groups");
    if (status == 403)
        return send_result(OUTCOME_ACCOUNT,
                           "Kannel refused the login; check username and password");
    if (status == 400 && strstr(said, "Sender missing") != NULL)
        return send_result(OUTCOME_ACCOUNT, "Kannel has no sender; set from");
    if (status == 400)
        return send_refusal(status, "HTTP 400; Kannel denies the number or the text");
    if (status == 500 || status == 503 || status == 429)
        return send_result(OUTCOME_RETRY, "HTTP %ld", status);
    if (status < 500)
        return send_result(OUTCOME_ACCOUNT, "HTTP %ld; check that url is smsbox's", status);
    return send_result(OUTCOME_UNKNOWN, "HTTP %ld", status);
}

static void read_receipt(const Incoming *incoming, Callback *callback)
{
    const char *status = form_text(incoming->query, "status");
    provider_read_receipt_url(incoming, callback);
    if (text_equal(status, "1"))
        callback->status = RECEIPT_DELIVERED;
    else if (text_equal(status, "2") || text_equal(status, "16"))
        callback->status = RECEIPT_FAILED;
    else if (text_equal(status, "4") || text_equal(status, "8"))
        callback->status = RECEIPT_SENT;
    if (callback->status != RECEIPT_NONE)
        callback->detail = g_strconcat("report ", status, NULL);
}

static bool read_callbacks(const Incoming *incoming, GPtrArray *callbacks,
                           GError **error G_GNUC_UNUSED)
{
    Callback *callback = callbacks_add(callbacks);
    if (text_equal(incoming->hook, "receipt")) {
        read_receipt(incoming, callback);
        return true;
    }
    callback->kind = CALLBACK_REPLY;
    callback->reference = g_strdup(form_text(incoming->query, "id"));
    callback->phone = g_strdup(form_text(incoming->query, "from"));
    callback->written_at = provider_read_time(form_text(incoming->query, "time"));
    const FormField *text = form_find(incoming->query, "text");
    bool is_ucs2 = text_equal(form_text(incoming->query, "coding"), G_STRINGIFY(CODING_UCS2));
    if (text == NULL || g_bytes_get_size(text->bytes) == 0)
        return true;
    callback->text = is_ucs2 ? g_convert(g_bytes_get_data(text->bytes, NULL),
                                         (gssize)g_bytes_get_size(text->bytes), "UTF-8", "UTF-16BE",
                                         NULL, NULL, NULL)
                             : g_strdup(text->text);
    return true;
}

const ProviderType PROVIDER_KANNEL = {
    .name = "kannel",
    .summary = "SMS through your own Kannel gateway",
    .channel = CHANNEL_SMS,
    .settings = SETTINGS,
    .prepare = prepare,
    .interpret = interpret,
    .hooks = "receipt,reply",
    .read_callbacks = read_callbacks,
    .reply_query = "?id=%I&from=%p&coding=%c&time=%T&text=%b",
};
