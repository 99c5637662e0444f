/* Kannel's sendsms interface. It answers 202 to much that it then mangles, so nothing is left to
 * it. */
#include "processor/worker/providers/provider.h"

#include "processor/rules/segments.h"

#include <string.h>

/* clang-format off */
static const Setting SETTINGS[] = {
    {"url", setting_text, PROVIDER_AT(url), "http://127.0.0.1:13013", .help = "smsbox's base URL"},
    {"username", setting_text, PROVIDER_AT(user), .required = true,
     .help = "a sendsms-user with max-messages = 10 and concatenation = true"},
    {"password", setting_text, PROVIDER_AT(secret), .required = true, .secret = true,
     .help = "that user's password"},
    {"from", setting_text, PROVIDER_AT(sender), .help = "the sender; unset, Kannel's own"},
    PROVIDER_LIMITS("20"),
};
/* clang-format on */

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    const int gsm = 0;
    const int ucs2 = 2;
    g_autofree char *query = provider_form(
        FIELDS({"username", as_text(provider->user)}, {"password", as_text(provider->secret)},
               {"from", as_text(provider->sender)}, {"to", as_text(outgoing->to)},
               {"text", as_text(outgoing->text)}, {"charset", as_text("UTF-8")},
               {"coding", as_int(segments_fit_gsm(outgoing->text) ? gsm : ucs2)},
               {"validity", as_int(provider_time_left(outgoing, MINUTE))}));
    g_autofree char *base = provider_url(provider, "/cgi-bin/sendsms?");
    g_autofree char *url = g_strconcat(base, query, NULL);
    return http_request_new("GET", url);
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
        return send_result(OUTCOME_FAILED, "HTTP 400; Kannel denies the number or the text");
    if (status == 500 || status == 503 || status == 429)
        return send_result(OUTCOME_RETRY, "HTTP %ld", status);
    if (status < 500)
        return send_result(OUTCOME_ACCOUNT, "HTTP %ld; check that url is smsbox's", status);
    return send_result(OUTCOME_UNKNOWN, "HTTP %ld", status);
}

const ProviderType PROVIDER_KANNEL = {
    .name = "kannel",
    .summary = "SMS through your own Kannel gateway",
    .settings = SETTINGS,
    .prepare = prepare,
    .interpret = interpret,
};
