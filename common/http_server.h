/* A small HTTP server. Each connection has a thread, so a handler may block but must be safe. */
#pragma once

#include "common/value.h"

typedef struct {
    const char *method;
    const char *path;
    GBytes *body;
    bool from_this_machine;
    void *connection;
} WebRequest;

typedef struct {
    unsigned status;
    const char *type;
    char *body; /* the server frees it */
} WebReply;

typedef WebReply WebHandler(const WebRequest *request, void *context);

typedef struct {
    WebHandler *handle;
    void *context;
    size_t body_limit; /* a longer body gets 413 without reaching the handler */
} WebService;

typedef struct HttpServer HttpServer;

/* `address` is host:port. */
HttpServer *http_server_listen(const char *address, WebService service, GError **error);
/* Replaces whatever is at `path`. */
HttpServer *http_server_listen_unix(const char *path, WebService service, GError **error);
/* Waits for the handlers that are running. */
void http_server_free(HttpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_server_free)

const char *web_header(const WebRequest *request, const char *name);
bool web_request_is(const WebRequest *request, const char *method, const char *path);
WebReply web_json(unsigned status, const Field *fields);
WebReply web_error(unsigned status, const char *message);
/* Answers /health/live and /health/ready, and 404 to anything else. */
WebHandler web_health;
