#include "common/http/http_server.h"

#include "common/base/log.h"
#include "common/config/endpoint.h"
#include "common/http/connections.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define CONNECTION_LIMIT 64U
#define UPLOADS_AT_ONCE 4
#define IDLE_SECONDS 10U
#define SLOWEST_REQUEST (30 * SECOND)
/* So much of an oversized body is read and dropped, so that its sender gets to read the 413. */
#define DISCARD_LIMIT ((size_t)16 * 1024 * 1024)

struct HttpServer {
    struct MHD_Daemon *daemon;
    WebService service;
    Connections *connections;
    gint uploads;
};

/* A request that is arriving. */
typedef struct {
    char *target;
    GHashTable *headers; /* NULL until they are all there */
    GByteArray *body;
    bool is_upload;
    Spool *upload;   /* NULL if it is turned away */
    GError *failure; /* why */
    size_t size;
    size_t limit;
} Arriving;

/* No page of ours loads anything from elsewhere, and none may be framed. */
static const char PAGE_POLICY[] =
    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

static const struct sockaddr *peer_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
}

static enum MHD_Result send_reply(const WebService *service, struct MHD_Connection *connection,
                                  WebReply reply)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(strlen(reply.body), reply.body, g_free);
    MHD_add_response_header(response, "Content-Type", reply.type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy", PAGE_POLICY);
    MHD_add_response_header(response, "Referrer-Policy", "no-referrer");
    if (service->strict_transport != NULL)
        MHD_add_response_header(response, "Strict-Transport-Security", service->strict_transport);
    g_auto(GStrv) cookies = g_strsplit(reply.set_cookie != NULL ? reply.set_cookie : "", "\n", -1);
    for (char **cookie = cookies; *cookie != NULL; cookie++)
        MHD_add_response_header(response, "Set-Cookie", *cookie);
    g_free(reply.set_cookie);
    enum MHD_Result queued = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return queued;
}

static Watchdog *watchdog_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* The library's own timeout starts again with each byte, so a trickle would never meet it. */
static void watch_connection(void *context, struct MHD_Connection *connection, void **watchdog,
                             enum MHD_ConnectionNotificationCode change)
{
    HttpServer *server = context;
    const WebService *service = &server->service;
    if (change == MHD_CONNECTION_NOTIFY_CLOSED) {
        connections_remove(server->connections, *watchdog);
        watchdog_free(*watchdog);
        return;
    }
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    *watchdog = watchdog_new(fd, service->request_timeout != 0 ? service->request_timeout
                                                               : SLOWEST_REQUEST);
    watchdog_arm(*watchdog);
    connections_add(server->connections, *watchdog, peer_of(connection));
}

static void *begin_request(void *context G_GNUC_UNUSED, const char *target,
                           struct MHD_Connection *connection G_GNUC_UNUSED)
{
    Arriving *arriving = g_new0(Arriving, 1);
    arriving->target = g_strdup(target);
    arriving->body = g_byte_array_new();
    return arriving;
}

static enum MHD_Result keep_header(void *headers, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                   const char *name, const char *value)
{
    g_hash_table_insert(headers, g_ascii_strdown(name, -1), g_strdup(value));
    return MHD_YES;
}

/* Each takes room on the disk, and then a connection to whatever stores it. */
static void begin_upload(HttpServer *server, Arriving *arriving)
{
    arriving->is_upload = true;
    arriving->limit = server->service.upload_limit;
    if (g_atomic_int_add(&server->uploads, 1) < UPLOADS_AT_ONCE)
        arriving->upload = spool_new(&arriving->failure);
    else
        error_set(&arriving->failure, ERROR_UNAVAILABLE,
                  "%d uploads are under way already; try again shortly", UPLOADS_AT_ONCE);
    if (arriving->upload == NULL)
        g_atomic_int_add(&server->uploads, -1);
}

static void take_headers(HttpServer *server, struct MHD_Connection *connection, Arriving *arriving,
                         WebRequest request)
{
    const WebService *service = &server->service;
    arriving->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, keep_header, arriving->headers);
    request.headers = arriving->headers;
    bool is_roomy =
        service->roomy_path != NULL && g_str_has_prefix(request.path, service->roomy_path);
    arriving->limit = is_roomy ? service->roomy_limit : service->body_limit;
    if (service->is_upload != NULL && service->is_upload(&request, service->context))
        begin_upload(server, arriving);
    if (arriving->upload != NULL)
        watchdog_disarm(watchdog_of(connection));
}

static enum MHD_Result take_body(Arriving *arriving, const char *data, size_t *size)
{
    arriving->size += *size;
    if (arriving->size <= arriving->limit && arriving->upload != NULL)
        (void)fwrite(data, 1, *size, arriving->upload); /* spool_rewind() reports a failure */
    else if (arriving->size <= arriving->limit && !arriving->is_upload)
        g_byte_array_append(arriving->body, (const guint8 *)data, (guint)*size);
    *size = 0;
    return arriving->size < arriving->limit + DISCARD_LIMIT ? MHD_YES : MHD_NO;
}

static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version G_GNUC_UNUSED,
                             const char *data, size_t *size, void **state)
{
    HttpServer *server = context;
    const WebService *service = &server->service;
    Arriving *arriving = *state;
    WebRequest request = {.method = method,
                          .path = path,
                          .target = arriving->target,
                          .headers = arriving->headers,
                          .from_this_machine = connections_peer_is_local(peer_of(connection))};
    if (arriving->headers == NULL) {
        take_headers(server, connection, arriving, request);
        return MHD_YES;
    }
    if (*size > 0)
        return take_body(arriving, data, size);

    watchdog_disarm(watchdog_of(connection));
    if (arriving->size > arriving->limit) {
        g_autofree char *message =
            g_strdup_printf("body: too large; the size limit is %zu bytes", arriving->limit);
        return send_reply(service, connection, web_error(413, message));
    }
    if (arriving->is_upload &&
        (arriving->upload == NULL || !spool_rewind(arriving->upload, &arriving->failure))) {
        LOG_WARNING("upload.failed", {"problem", as_text(arriving->failure->message)});
        return send_reply(service, connection, web_error(503, arriving->failure->message));
    }
    request.upload = arriving->upload;
    g_autoptr(GBytes) body = g_bytes_new_static(arriving->body->data, arriving->body->len);
    request.body = body;
    return send_reply(service, connection, service->handle(&request, service->context));
}

static void end_request(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode why G_GNUC_UNUSED)
{
    g_autofree Arriving *arriving = g_steal_pointer(state);
    watchdog_arm(watchdog_of(connection));
    if (arriving == NULL)
        return;
    if (arriving->upload != NULL)
        g_atomic_int_add(&((HttpServer *)context)->uploads, -1);
    spool_free(arriving->upload);
    g_clear_error(&arriving->failure);
    g_free(arriving->target);
    g_clear_pointer(&arriving->headers, g_hash_table_unref);
    g_byte_array_unref(arriving->body);
}

static struct MHD_Daemon *start_daemon(int fd, HttpServer *server)
{
    const WebService *service = &server->service;
    bool secure = service->certificate != NULL;
    const struct MHD_OptionItem tls[] = {
        {secure ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)service->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)service->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)"NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    unsigned limit = service->connection_limit != 0 ? service->connection_limit : CONNECTION_LIMIT;
    server->connections = connections_new(limit, service->connections_per_address);
    /* At its own limit the library takes nobody, so it has room for those that are closing. */
    /* clang-format off */
    return MHD_start_daemon(flags | (secure ? MHD_USE_TLS : 0), 0, NULL, NULL, serve, server,
                            MHD_OPTION_LISTEN_SOCKET, fd,
                            MHD_OPTION_CONNECTION_LIMIT, 2 * limit,
                            MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
                            MHD_OPTION_NOTIFY_CONNECTION, watch_connection, server,
                            MHD_OPTION_URI_LOG_CALLBACK, begin_request, NULL,
                            MHD_OPTION_NOTIFY_COMPLETED, end_request, server,
                            MHD_OPTION_ARRAY, tls,
                            MHD_OPTION_END);
    /* clang-format on */
}

static HttpServer *listen_at(const struct sockaddr *address, socklen_t size, WebService service,
                             GError **error)
{
    const int on = 1;
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    g_autofree HttpServer *server = g_new0(HttpServer, 1);
    server->service = service;
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd, address, size) == 0 && listen(fd, SOMAXCONN) == 0)
        server->daemon = start_daemon(fd, server);
    if (server->daemon != NULL)
        return g_steal_pointer(&server);

    error_set(error, ERROR_SETUP, "%s", g_strerror(errno));
    connections_free(server->connections);
    if (fd >= 0)
        close(fd);
    return NULL;
}

static Endpoint *parse_address(const char *address)
{
    g_autofree char *url = g_strconcat("tcp://", address, NULL);
    return endpoint_parse(url, "tcp", NULL);
}

HttpServer *http_server_listen(const char *address, WebService service, GError **error)
{
    g_autoptr(Endpoint) endpoint = parse_address(address);
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    if (endpoint == NULL || endpoint->port < 0 ||
        getaddrinfo(endpoint->host, strrchr(endpoint->label, ':') + 1, &wanted, &found) != 0) {
        error_set(error, ERROR_SETUP, "http_listen: \"%s\" is not an address like 127.0.0.1:8080",
                  address);
        return NULL;
    }
    HttpServer *server = listen_at(found->ai_addr, found->ai_addrlen, service, error);
    freeaddrinfo(found);
    if (server == NULL) {
        g_prefix_error(error, "cannot listen on %s: ", address);
        error_advise(error, "set http_listen to another address");
    }
    return server;
}

HttpServer *http_server_listen_unix(const char *path, WebService service, GError **error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    unlink(path);
    return listen_at((const struct sockaddr *)&address, sizeof address, service, error);
}

void http_server_free(HttpServer *server)
{
    if (server == NULL)
        return;
    MHD_stop_daemon(server->daemon);
    connections_free(server->connections);
    g_free(server);
}

bool http_address_is_local(const char *address)
{
    g_autoptr(Endpoint) endpoint = parse_address(address);
    return endpoint != NULL && endpoint_is_local(endpoint);
}
