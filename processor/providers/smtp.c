/* Email through an SMTP server. All that a user wrote is base64, so none of it can become a header.
 */
#include "processor/providers/provider.h"

#include "common/config/endpoint.h"

#include <string.h>

#define BODY_LINE_BYTES 57
#define SUBJECT_WORD_BYTES 36

/* clang-format off */
static const Setting SETTINGS[] = {
    {"url", setting_text, PROVIDER_AT(url), .required = true,
     .help = "smtp://host:587 for STARTTLS, or smtps://host:465"},
    {"from", setting_text, PROVIDER_AT(sender), .required = true, .help = "the sender's address"},
    {"username", setting_text, PROVIDER_AT(user), .help = "the login, if it needs one"},
    {"password", setting_text, PROVIDER_AT(secret), .secret = true, .help = "its password"},
    {"starttls", setting_switch, PROVIDER_AT(starttls), "yes", .help = "demand STARTTLS"},
    PROVIDER_LIMITS("5"),
};
/* clang-format on */

static bool check(const Provider *provider, GError **error)
{
    g_autoptr(Endpoint) server = endpoint_parse(provider->url, "smtp,smtps", error);
    if (server == NULL ||
        !endpoint_check_secure(server, provider->starttls || provider->allow_plaintext, error))
        return fail_within(error, "url: ");
    return email_is_plausible(provider->sender) ||
           fail(error, ERROR_INVALID, "from: must be one bare address, like clinic@example.org");
}

/* RFC 2047's encoded words, a line each, which must not divide a character. */
static void append_subject(GString *mail, const char *text)
{
    g_string_append(mail, *text == '\0' ? "\r\n" : "");
    while (*text != '\0') {
        const char *end = text;
        while (*end != '\0' && (size_t)(end - text) < SUBJECT_WORD_BYTES)
            end = g_utf8_next_char(end);
        g_autofree char *encoded = g_base64_encode((const guchar *)text, (gsize)(end - text));
        g_string_append_printf(mail, " =?UTF-8?B?%s?=\r\n", encoded);
        text = end;
    }
}

static void append_body(GString *mail, const char *text)
{
    for (size_t at = 0; at < strlen(text); at += BODY_LINE_BYTES) {
        size_t size = MIN(strlen(text + at), BODY_LINE_BYTES);
        g_autofree char *line = g_base64_encode((const guchar *)text + at, size);
        g_string_append_printf(mail, "%s\r\n", line);
    }
}

static char *compose_mail(const Provider *provider, const Outgoing *outgoing)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%a, %d %b %Y %H:%M:%S +0000");
    GString *mail = g_string_new(NULL);
    g_string_append_printf(
        mail, "Date: %s\r\nFrom: %s\r\nTo: %s\r\nMessage-ID: <%s%s>\r\nSubject:", date,
        provider->sender, outgoing->to, outgoing->id.text, strrchr(provider->sender, '@'));
    append_subject(mail, outgoing->subject);
    g_string_append(mail, "Auto-Submitted: auto-generated\r\n"
                          "MIME-Version: 1.0\r\n"
                          "Content-Type: text/plain; charset=UTF-8\r\n"
                          "Content-Transfer-Encoding: base64\r\n\r\n");
    append_body(mail, outgoing->text);
    return g_string_free(mail, FALSE);
}

static HttpRequest *prepare(const Provider *provider, const Outgoing *outgoing)
{
    HttpRequest *request = http_request_new(NULL, provider->url);
    request->user = g_strdup(provider->user);
    request->password = g_strdup(provider->secret);
    request->mail_from = g_strdup(provider->sender);
    request->mail_to = g_strdup(outgoing->to);
    request->starttls = provider->starttls;
    request->body = compose_mail(provider, outgoing);
    return request;
}

static SendResult interpret(const HttpResponse *response)
{
    long status = response->status;
    if (status < 300)
        return send_result(OUTCOME_ACCEPTED, "SMTP %ld", status);
    if (status < 500)
        return send_result(OUTCOME_RETRY, "SMTP %ld", status);
    if (response->about_recipient && status != 530)
        return send_refusal(
            status, "SMTP %ld; the address or the text was refused, or relaying or the quota",
            status);
    return send_result(OUTCOME_ACCOUNT, "SMTP %ld; check username, password and from", status);
}

const ProviderType PROVIDER_SMTP = {
    .name = "smtp",
    .summary = "email through an SMTP server",
    .channel = CHANNEL_EMAIL,
    .checks_own_url = true,
    .settings = SETTINGS,
    .check = check,
    .prepare = prepare,
    .interpret = interpret,
};
