#include "processor/web/visitor.h"

#include "common/base/text.h"
#include "processor/store/access/tokens.h"
#include "processor/web/sign_in_cookie.h"

bool visitor_identify(Store *store, const WebRequest *request, Visitor *visitor, GError **error)
{
    visitor_clear(visitor);
    const char *token = web_bearer_token(request);
    if (token != NULL || !sign_in_cookie_is_sent(store->config, request))
        return tokens_find(store, token, &visitor->access, error);

    /* A page that is left open, and updates itself, is idle. */
    bool is_active = web_header(request, "clinicwire-unattended") == NULL;
    g_autoptr(Person) person = NULL;
    if (!visitor_check_not_forged(request, error) ||
        !sign_in_cookie_find(store, request, is_active, &person, error))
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

/* SameSite lets a neighbouring subdomain through. This type needs a preflight, which is refused. */
bool visitor_check_not_forged(const WebRequest *request, GError **error)
{
    const char *type = web_header(request, "content-type");
    return !text_equal(request->method, "POST") ||
           (type != NULL && g_str_has_prefix(type, "application/json")) ||
           fail(error, ERROR_DENIED, "send it as Content-Type: application/json");
}
