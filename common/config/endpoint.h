/* A server's URL, taken apart. Errors never quote the URL, since it holds a password. */
#pragma once

#include "common/base/error.h"

typedef struct {
    char *scheme;
    char *user;
    char *password;
    char *host;
    int port;
    char *path;   /* decoded, without its first slash */
    char *socket; /* from ?socket=PATH */
    char *label;  /* host:port or the socket, for messages */
} Endpoint;

/* `schemes` is a comma-separated list of those allowed. */
Endpoint *endpoint_parse(const char *url, const char *schemes, GError **error);
/* Several URLs with commas between them. */
GPtrArray *endpoint_parse_list(const char *urls, const char *schemes, GError **error);
void endpoint_free(Endpoint *endpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Endpoint, endpoint_free)

/* Loopback or a Unix socket, where plain text never leaves the machine. */
bool endpoint_is_local(const Endpoint *endpoint);
/* Whether the scheme asks for TLS. */
bool endpoint_is_secure(const Endpoint *endpoint);
/* Refuses plain text to another machine, unless `allowed`; the error names that setting. */
MUST_USE bool endpoint_check_secure(const Endpoint *endpoint, bool allowed, GError **error);
/* The URL without its login and its query, for showing. */
char *endpoint_without_secrets(const char *url);
