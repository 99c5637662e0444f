#include "processor/web/web_server.h"

#include "common/base/embedded.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/http/http_server.h"
#include "common/protocol/event.h"
#include "common/protocol/sync_file.h"
#include "processor/providers/provider.h"
#include "processor/transactions/clinical/acknowledge.h"
#include "processor/views/site/gauges.h"
#include "processor/web/ack.h"
#include "processor/web/api.h"
#include "processor/web/hooks.h"
#include "processor/web/https.h"
#include "processor/web/openapi.h"

#define BODY_LIMIT EVENT_SIZE_LIMIT
/* The most that Meta puts in one batch. */
#define CALLBACK_LIMIT ((size_t)3 * 1024 * 1024)
#define CONNECTION_LIMIT 1000
#define PEM_LIMIT ((size_t)1024 * 1024)

extern const EmbeddedFile WEB_FILES[];

struct WebServer {
    bool is_web;
    bool watches_centre; /* its metrics have the figures of the whole centre */
    char *certificate;
    char *key;
    StorePool *pool;
    StorePool *urgent_pool; /* for a STOP or an acknowledgment, which no page may keep waiting */
    HttpServer *http;
};

static WebReply serve_metrics(const WebServer *server, const WebRequest *request)
{
    /* The web role's port is public, and a proxy makes every caller look near. */
    bool is_near = request->from_this_machine && web_header(request, "x-forwarded-for") == NULL &&
                   web_header(request, "forwarded") == NULL;
    if (server->is_web && !is_near && !api_is_operator(server->pool, request))
        return web_error(401, "send an operator's token as Authorization: Bearer TOKEN");

    g_autoptr(Metrics) gauges = metrics_new();
    g_autoptr(PooledStore) store =
        server->watches_centre ? store_pool_take(server->pool, NULL) : NULL;
    if (store != NULL && !STORE_READ(store, NULL, gauges_measure, gauges))
        metrics_clear(gauges);
    return (WebReply){200, METRICS_TYPE, .body = metrics_format(gauges)};
}

static WebReply serve_file(const WebRequest *request)
{
    static const char *const TYPES[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css"},
        {".js", "text/javascript"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
    };
    const char *name =
        text_equal(request->path, "/") ? "index.html" : request->path + (*request->path == '/');
    const char *text =
        web_request_is(request, "GET", request->path) ? embedded_text(WEB_FILES, name) : NULL;
    if (text != NULL && text_equal(name, "openapi.json"))
        return (WebReply){200, "application/json", .body = openapi_complete(text)};
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES) && text != NULL; i++)
        if (g_str_has_suffix(name, TYPES[i][0]))
            return (WebReply){200, TYPES[i][1], .body = g_strdup(text)};
    return web_error(404, "there is no such route");
}

static WebReply route(const WebServer *server, const WebRequest *request)
{
    if (web_request_is(request, "GET", "/metrics"))
        return serve_metrics(server, request);
    if (!server->is_web || g_str_has_prefix(request->path, "/health/"))
        return web_health(request);
    if (g_str_has_prefix(request->path, HOOKS_PATH))
        return hooks_serve(server->urgent_pool, request);
    if (g_str_has_prefix(request->path, API_ROOT))
        return api_serve(server->pool, request);
    if (g_str_has_prefix(request->path, ACK_PATH))
        return ack_serve(server->urgent_pool, request);
    return serve_file(request);
}

static WebReply serve(const WebRequest *request, void *server)
{
    static const Metric REQUESTS = {"clinicwire_http_requests_total", "Requests, by their answer."};
    WebReply reply = route(server, request);
    metrics_add(metrics_of_process(), &REQUESTS, FIELDS({"status", as_int(reply.status)}), 1);
    return reply;
}

static bool is_upload(const WebRequest *request, void *context)
{
    const WebServer *server = context;
    return server->is_web && api_is_upload(server->pool, request);
}

static bool prepare_tls(WebServer *server, const CentreConfig *config, Instant *expires,
                        GError **error)
{
    if (config->tls_cert_file == NULL)
        return config->behind_proxy || config->allow_plaintext ||
               http_address_is_local(config->http_listen) ||
               fail(error, ERROR_SETUP,
                    "the web role would serve patients' details without TLS; set tls_cert_file "
                    "and tls_key_file, or behind_proxy, or listen on 127.0.0.1");

    server->certificate = file_read_text(config->tls_cert_file, PEM_LIMIT, error);
    if (server->certificate == NULL)
        return fail_within(error, "tls_cert_file: ");
    server->key = file_read_text(config->tls_key_file, PEM_LIMIT, error);
    if (server->key == NULL)
        return fail_within(error, "tls_key_file: ");
    *expires = tls_check_own(server->certificate, server->key, error);
    return *expires != NEVER;
}

bool web_server_check(const CentreConfig *config, Instant *expires, GError **error)
{
    g_autoptr(WebServer) server = g_new0(WebServer, 1);
    return prepare_tls(server, config, expires, error);
}

WebServer *web_server_open(const CentreConfig *config, const char *roles, GError **error)
{
    g_autoptr(WebServer) server = g_new0(WebServer, 1);
    server->is_web = text_list_has(roles, "web");
    server->watches_centre = text_list_has(roles, "scheduler");
    server->pool = store_pool_new(config);
    server->urgent_pool = store_pool_new(config);
    Instant expires = NEVER;
    if (server->is_web && !prepare_tls(server, config, &expires, error))
        return NULL;

    const WebService service = {
        .handle = serve,
        .context = server,
        .body_limit = BODY_LIMIT,
        .roomy_path = HOOKS_PATH,
        .roomy_limit = CALLBACK_LIMIT,
        .is_upload = is_upload,
        .upload_limit = SYNC_FILE_LIMIT,
        .connection_limit = CONNECTION_LIMIT,
        .connections_per_address =
            config->behind_proxy ? 0 : (unsigned)config->connections_per_address,
        .request_timeout = config->request_timeout,
        .certificate = server->certificate,
        .key = server->key,
        .strict_transport =
            server->is_web ? https_strict_policy(config, server->certificate) : NULL,
    };
    server->http = http_server_listen(config->http_listen, service, error);
    return server->http != NULL ? g_steal_pointer(&server) : NULL;
}

void web_server_free(WebServer *server)
{
    if (server == NULL)
        return;
    http_server_free(server->http);
    store_pool_free(server->pool);
    store_pool_free(server->urgent_pool);
    g_free(server->certificate);
    g_free(server->key);
    g_free(server);
}
