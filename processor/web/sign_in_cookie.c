/*
 * Over HTTPS the plain name is still read, so that a device that signed in under it stays signed
 * in. Another host can plant that name, so two rules close it. A secret that has been given or used
 * under the prefixed name is bound to that name. Use of the plain name does not count as activity,
 * so every unbound sign-in ends within idle_limit.
 *
 * A centre under a path keeps the plain name. The prefixed cookie would go to every other path too.
 */
#include "processor/web/sign_in_cookie.h"

#include "processor/store/access/sign_in_secret.h"
#include "processor/web/https.h"

#define PLAIN_NAME "clinicwire"
#define HOST_NAME "__Host-" PLAIN_NAME
#define ATTRIBUTES "; HttpOnly; SameSite=Strict"
#define HOST_ATTRIBUTES ATTRIBUTES "; Secure; Path=/"
/* 400 days, as long as a browser keeps any. The centre applies the idle limit itself. */
#define KEEP "; Max-Age=34560000"
#define DROP "=; Max-Age=0"
#define DROP_PLAIN PLAIN_NAME DROP ATTRIBUTES

/* No cookie's value can hold a semicolon, so none under the plain name can pass for this. */
static char *bound_form(const char *secret)
{
    return g_strconcat(HOST_NAME ";", secret, NULL);
}

static char *host_secret(const CentreConfig *config, const WebRequest *request)
{
    return https_is_used_at_root(config) ? web_cookie(request, HOST_NAME) : NULL;
}

static void replace(char **set_cookie, char *lines)
{
    g_free(*set_cookie);
    *set_cookie = lines;
}

static char *lines_that_give(const CentreConfig *config, const char *secret)
{
    if (https_is_used_at_root(config))
        return g_strconcat(HOST_NAME "=", secret, KEEP HOST_ATTRIBUTES "\n" DROP_PLAIN, NULL);
    return g_strconcat(PLAIN_NAME "=", secret, KEEP ATTRIBUTES,
                       https_is_used(config) ? "; Secure" : "", NULL);
}

bool sign_in_cookie_is_sent(const CentreConfig *config, const WebRequest *request)
{
    g_autofree char *host = host_secret(config, request);
    g_autofree char *plain = web_cookie(request, PLAIN_NAME);
    return host != NULL || plain != NULL;
}

bool sign_in_cookie_find(Store *store, const WebRequest *request, bool is_active, Person **person,
                         GError **error)
{
    g_autofree char *secret = host_secret(store->config, request);
    if (secret == NULL) {
        g_autofree char *plain = web_cookie(request, PLAIN_NAME);
        return people_find_signed_in(
            store, plain, is_active && !https_is_used_at_root(store->config), person, error);
    }
    g_autofree char *bound = bound_form(secret);
    if (!people_find_signed_in(store, bound, is_active, person, error))
        return false;
    /* A moved secret is bound only now, since the reply that moved it might have been lost. */
    return *person != NULL || (sign_in_secret_replace(store, secret, bound, error) &&
                               people_find_signed_in(store, bound, is_active, person, error));
}

static bool end_sign_ins(Store *store, const WebRequest *request, GError **error)
{
    g_autofree char *plain = web_cookie(request, PLAIN_NAME);
    g_autofree char *host = host_secret(store->config, request);
    if (!people_sign_out(store, plain, error))
        return false;
    if (host == NULL)
        return true;
    g_autofree char *bound = bound_form(host);
    return people_sign_out(store, host, error) && people_sign_out(store, bound, error);
}

bool sign_in_cookie_give(Store *store, const WebRequest *request, const char *secret,
                         char **set_cookie, GError **error)
{
    g_autofree char *bound = bound_form(secret);
    replace(set_cookie, lines_that_give(store->config, secret));
    return end_sign_ins(store, request, error) &&
           (!https_is_used_at_root(store->config) ||
            sign_in_secret_replace(store, secret, bound, error));
}

bool sign_in_cookie_take(Store *store, const WebRequest *request, char **set_cookie, GError **error)
{
    replace(set_cookie, g_strdup(https_is_used_at_root(store->config)
                                     ? HOST_NAME DROP HOST_ATTRIBUTES "\n" DROP_PLAIN
                                     : DROP_PLAIN));
    return end_sign_ins(store, request, error);
}

void sign_in_cookie_move(const CentreConfig *config, const WebRequest *request, char **set_cookie)
{
    g_autofree char *host = host_secret(config, request);
    g_autofree char *plain = web_cookie(request, PLAIN_NAME);
    if (https_is_used_at_root(config) && host == NULL && plain != NULL)
        replace(set_cookie, lines_that_give(config, plain));
}
