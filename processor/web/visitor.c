#include "processor/web/visitor.h"

#include "common/base/text.h"
#include "processor/store/people.h"
#include "processor/store/tokens.h"

/* As long as a browser keeps any. The centre applies the idle limit itself. */
#define COOKIE_SECONDS (400 * 86400)

bool visitor_identify(Store *store, const WebRequest *request, Visitor *visitor, GError **error)
{
    visitor_clear(visitor);
    const char *token = web_bearer_token(request);
    g_autofree char *secret = web_cookie(request, SIGN_IN_COOKIE);
    if (token != NULL || secret == NULL)
        return tokens_find(store, token, &visitor->access, error);

    /* A page that is left open, and updates itself, is idle. */
    bool is_active = web_header(request, "clinicwire-unattended") == NULL;
    g_autoptr(Person) person = NULL;
    if (!visitor_check_not_forged(request, error) ||
        !people_find_signed_in(store, secret, is_active, &person, error))
        return false;
    if (person != NULL)
        *visitor = (Visitor){g_steal_pointer(&person->access), .is_person = true};
    return true;
}

void visitor_clear(Visitor *visitor)
{
    access_free(visitor->access);
    *visitor = (Visitor){0};
}

char *visitor_actor(const Visitor *visitor)
{
    return g_strconcat(visitor->is_person ? PERSON_AS_ACTOR : "token ", visitor->access->name,
                       NULL);
}

char *visitor_cookie(const CentreConfig *config, const char *secret)
{
    bool has_tls = config->tls_cert_file != NULL ||
                   (config->public_url != NULL && g_str_has_prefix(config->public_url, "https:"));
    return g_strdup_printf(SIGN_IN_COOKIE "=%s; Max-Age=%d; HttpOnly; SameSite=Strict%s",
                           secret != NULL ? secret : "", secret != NULL ? COOKIE_SECONDS : 0,
                           has_tls ? "; Secure" : "");
}

/* SameSite lets a neighbouring subdomain through. This type needs a preflight, which is refused. */
bool visitor_check_not_forged(const WebRequest *request, GError **error)
{
    const char *type = web_header(request, "content-type");
    return !text_equal(request->method, "POST") ||
           (type != NULL && g_str_has_prefix(type, "application/json")) ||
           fail(error, ERROR_DENIED, "send it as Content-Type: application/json");
}
