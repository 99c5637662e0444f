/* Twilio's Messages API. It is not idempotent, so a 5xx may have sent. */
#include "processor/worker/providers/provider.h"

#include "common/json.h"

#include <inttypes.h>

#define LONGEST_VALIDITY_SECONDS 36000
#define UNSUBSCRIBED 21610

/* clang-format off */
static const Setting SETTINGS[] = {
    {"account_sid", setting_text, PROVIDER_AT(user), .required = true, .help = "AC..."},
    {"auth_token", setting_text, PROVIDER_AT(secret), .required = true, .secret = true,
     .help = "the account's token"},
    {"from", setting_text, PROVIDER_AT(sender), .required = true,
     .help = "a number, a sender name, or a messaging service's MG... id"},
    {"url", setting_text, PROVIDER_AT(url), "https://api.twilio.com", .help = "the base URL"},
    PROVIDER_LIMITS("50"),
};

static const struct {
    int64_t code;
    Outcome outcome;
    const char *meaning;
} ERRORS[] = {
    {20003, OUTCOME_ACCOUNT, "login refused; check account_sid, auth_token and the balance"},
    {20429, OUTCOME_RETRY, "too many requests"},
    {21211, OUTCOME_FAILED, "the number is not valid"},
    {21212, OUTCOME_ACCOUNT, "the sender is not valid; check from"},
    {21408, OUTCOME_ACCOUNT, "the country is turned off; allow it in Twilio's geo permissions"},
    {21602, OUTCOME_FAILED, "the text is empty"},
    {21604, OUTCOME_FAILED, "the number is missing"},
    {21606, OUTCOME_ACCOUNT, "the sender cannot send SMS; check from"},
    {21608, OUTCOME_ACCOUNT, "a trial account sends to verified numbers only; upgrade it"},
    {21609, OUTCOME_ACCOUNT, "the callback URL is not valid; check public_url"},
    {UNSUBSCRIBED, OUTCOME_FAILED, "the patient has unsubscribed"},
    {21611, OUTCOME_RETRY, "the sender's queue is full"},
    {21612, OUTCOME_ACCOUNT, "this sender cannot reach that network; check from"},
    {21614, OUTCOME_FAILED, "the number is not a mobile"},
    {21617, OUTCOME_FAILED, "the text is too long"},
};
/* clang-format on */

static bool check(const Provider *provider, GError **error)
{
    return g_regex_match_simple("^AC[0-9a-fA-F]{32}\\z", provider->user, 0, 0) ||
           fail(error, ERROR_INVALID, "account_sid: must be AC and 32 hex digits");
}

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    g_autofree char *path =
        g_strdup_printf("/2010-04-01/Accounts/%s/Messages.json", provider->user);
    g_autofree char *url = provider_url(provider, path);
    bool is_service = g_regex_match_simple("^MG[0-9a-fA-F]{32}\\z", provider->sender, 0, 0);
    int64_t validity = provider_time_left(outgoing, SECOND);
    HttpRequest *request = http_request_new("POST", url);
    request->user = g_strdup(provider->user);
    request->password = g_strdup(provider->secret);
    http_request_set_body(
        request, "application/x-www-form-urlencoded",
        provider_form(
            FIELDS({"To", as_text(outgoing->to)},
                   {is_service ? "MessagingServiceSid" : "From", as_text(provider->sender)},
                   {"Body", as_text(outgoing->text)},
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
    for (size_t i = 0; i < G_N_ELEMENTS(ERRORS) && has_code; i++) {
        if (ERRORS[i].code != code)
            continue;
        SendResult result =
            send_result(ERRORS[i].outcome, "error %" PRId64 ": %s", code, ERRORS[i].meaning);
        result.reason = code == UNSUBSCRIBED ? REASON_OPTED_OUT : REASON_NONE;
        return result;
    }
    if (status == 429)
        return send_result(OUTCOME_RETRY, "HTTP 429");
    return send_result(status == 400 ? OUTCOME_FAILED : OUTCOME_ACCOUNT,
                       "HTTP %ld, error %" PRId64 "; look it up in Twilio's error dictionary",
                       status, code);
}

const ProviderType PROVIDER_TWILIO = {
    .name = "twilio",
    .summary = "SMS through Twilio",
    .settings = SETTINGS,
    .check = check,
    .prepare = prepare,
    .interpret = interpret,
};
