/* A small HTTP server. Each connection has a thread, so a handler may block but must be safe. */
#pragma once

#include "common/base/error.h"
#include "common/base/instant.h"
#include "common/http/web.h"

typedef struct {
    WebHandler *handle;
    void *context;
    size_t body_limit;      /* a longer body gets 413 without reaching the handler */
    const char *roomy_path; /* under which `roomy_limit` holds instead; or NULL */
    size_t roomy_limit;
    /* Whether this request, whose body has yet to come, may have `upload_limit` and take its time.
     */
    bool (*is_upload)(const WebRequest *request, void *context);
    size_t upload_limit;
    unsigned connection_limit;        /* 0 for a few dozen */
    unsigned connections_per_address; /* 0 for no limit of its own */
    Duration request_timeout;         /* for a request to arrive whole; 0 for half a minute */
    const char *certificate;          /* with the key, both PEM, it serves TLS */
    const char *key;
    const char *strict_transport; /* the Strict-Transport-Security of every reply, or NULL */
} WebService;

typedef struct HttpServer HttpServer;

/* `address` is host:port. */
HttpServer *http_server_listen(const char *address, WebService service, GError **error);
/* Replaces whatever is at `path`. */
HttpServer *http_server_listen_unix(const char *path, WebService service, GError **error);
/* Waits for the handlers that are running. */
void http_server_free(HttpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_server_free)

/* Whether only this machine can reach an address given as host:port. */
bool http_address_is_local(const char *address);
