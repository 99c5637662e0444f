#include "common/config/endpoint.h"

#include "common/base/text.h"

#include <arpa/inet.h>
#include <string.h>

static const struct {
    const char *scheme;
    int port;
} DEFAULT_PORTS[] = {
    {"amqp", 5672},  {"amqps", 5671}, {"http", 80}, {"mariadb", 3306},
    {"mysql", 3306}, {"https", 443},  {"smtp", 25}, {"smtps", 465},
};

static int default_port(const char *scheme)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DEFAULT_PORTS); i++)
        if (text_equal(DEFAULT_PORTS[i].scheme, scheme))
            return DEFAULT_PORTS[i].port;
    return -1;
}

static char *socket_of(GUri *uri)
{
    const char *query = g_uri_get_query(uri);
    g_autoptr(GHashTable) parameters =
        g_uri_parse_params(query != NULL ? query : "", -1, "&", G_URI_PARAMS_NONE, NULL);
    return parameters != NULL ? g_strdup(g_hash_table_lookup(parameters, "socket")) : NULL;
}

static char *label_of(const Endpoint *endpoint)
{
    if (endpoint->socket != NULL)
        return g_strdup(endpoint->socket);
    if (strchr(endpoint->host, ':') != NULL)
        return g_strdup_printf("[%s]:%d", endpoint->host, endpoint->port);
    return g_strdup_printf("%s:%d", endpoint->host, endpoint->port);
}

Endpoint *endpoint_parse(const char *url, const char *schemes, GError **error)
{
    g_autoptr(GUri) uri =
        g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    const char *host = uri != NULL ? g_uri_get_host(uri) : NULL;
    /* A raw @, / or # in a password moves the rest of it into the host, path or fragment. */
    if (host == NULL || *host == '\0' || strpbrk(host, "@ ") != NULL ||
        g_uri_get_fragment(uri) != NULL || !text_list_has(schemes, g_uri_get_scheme(uri))) {
        error_set(error, ERROR_INVALID,
                  "not a URL like %.*s://user:password@host:port/name; in a password, write @ as "
                  "%%40, / as %%2F, # as %%23, ? as %%3F and %% as %%25",
                  (int)strcspn(schemes, ","), schemes);
        return NULL;
    }
    Endpoint *endpoint = g_new0(Endpoint, 1);
    const char *path = g_uri_get_path(uri);
    endpoint->scheme = g_strdup(g_uri_get_scheme(uri));
    endpoint->user = g_strdup(g_uri_get_user(uri));
    endpoint->password = g_strdup(g_uri_get_password(uri));
    endpoint->host = g_strdup(host);
    endpoint->port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : default_port(endpoint->scheme);
    endpoint->path = g_strdup(*path == '/' ? path + 1 : path);
    if (text_list_has("mariadb,mysql", endpoint->scheme))
        endpoint->socket = socket_of(uri);
    endpoint->label = label_of(endpoint);
    return endpoint;
}

GPtrArray *endpoint_parse_list(const char *urls, const char *schemes, GError **error)
{
    g_autoptr(GPtrArray) endpoints = g_ptr_array_new_with_free_func((GDestroyNotify)endpoint_free);
    /* Only a comma before a scheme divides, so that a password may hold one. */
    g_auto(GStrv) parts = g_regex_split_simple("\\s*,\\s*(?=[A-Za-z]+://)", urls, 0, 0);
    for (char **part = parts; *part != NULL; part++) {
        Endpoint *endpoint = endpoint_parse(*part, schemes, error);
        if (endpoint == NULL)
            return NULL;
        g_ptr_array_add(endpoints, endpoint);
    }
    return g_steal_pointer(&endpoints);
}

void endpoint_free(Endpoint *endpoint)
{
    if (endpoint == NULL)
        return;
    g_free(endpoint->scheme);
    g_free(endpoint->user);
    g_free(endpoint->password);
    g_free(endpoint->host);
    g_free(endpoint->path);
    g_free(endpoint->socket);
    g_free(endpoint->label);
    g_free(endpoint);
}

bool endpoint_is_local(const Endpoint *endpoint)
{
    struct in_addr address;
    if (inet_pton(AF_INET, endpoint->host, &address) == 1 &&
        ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET)
        return true;
    return endpoint->socket != NULL || text_list_has("localhost,::1", endpoint->host);
}

bool endpoint_is_secure(const Endpoint *endpoint)
{
    return text_list_has("amqps,https,smtps", endpoint->scheme);
}

bool endpoint_check_secure(const Endpoint *endpoint, bool allowed, GError **error)
{
    if (allowed || endpoint_is_secure(endpoint) || endpoint_is_local(endpoint))
        return true;
    return fail(error, ERROR_INVALID,
                "%s:// would reach %s in plain text; use %ss://, or set allow_plaintext=yes",
                endpoint->scheme, endpoint->label, endpoint->scheme);
}

char *endpoint_without_secrets(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (uri == NULL)
        return g_strdup("(set)");
    return g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY);
}
