#include "common/http_server.h"

#include "common/dependency.h"
#include "common/endpoint.h"
#include "common/json.h"
#include "common/stop.h"
#include "common/text.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define CONNECTION_LIMIT 64U
#define IDLE_SECONDS 10U
#define SLOWEST_REQUEST (30 * SECOND)
/* So much of an oversized body is read and dropped, so that its sender gets to read the 413. */
#define DISCARD_LIMIT ((size_t)16 * 1024 * 1024)

struct HttpServer {
    struct MHD_Daemon *daemon;
    WebService service;
};

typedef struct {
    GByteArray *body;
    size_t size;
    Instant deadline;
} Upload;

static bool is_this_machine(struct MHD_Connection *connection)
{
    const struct sockaddr *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    if (peer->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)peer)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    if (peer->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)peer)->sin6_addr);
    return peer->sa_family == AF_UNIX;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, WebReply reply)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(strlen(reply.body), reply.body, g_free);
    MHD_add_response_header(response, "Content-Type", reply.type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    enum MHD_Result queued = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version G_GNUC_UNUSED,
                             const char *data, size_t *size, void **state)
{
    const WebService *service = context;
    Upload *upload = *state;
    if (upload == NULL) {
        upload = g_new0(Upload, 1);
        upload->body = g_byte_array_new();
        upload->deadline = instant_monotonic() + SLOWEST_REQUEST;
        *state = upload;
        return MHD_YES;
    }
    if (*size > 0) {
        upload->size += *size;
        if (upload->size <= service->body_limit)
            g_byte_array_append(upload->body, (const guint8 *)data, (guint)*size);
        *size = 0;
        return upload->size < DISCARD_LIMIT && instant_monotonic() < upload->deadline ? MHD_YES
                                                                                      : MHD_NO;
    }
    if (upload->size > service->body_limit) {
        g_autofree char *message =
            g_strdup_printf("body: too large; the size limit is %zu bytes", service->body_limit);
        return send_reply(connection, web_error(413, message));
    }
    g_autoptr(GBytes) body = g_bytes_new_static(upload->body->data, upload->body->len);
    const WebRequest request = {method, path, body, is_this_machine(connection), connection};
    return send_reply(connection, service->handle(&request, service->context));
}

static void end_request(void *context G_GNUC_UNUSED,
                        struct MHD_Connection *connection G_GNUC_UNUSED, void **state,
                        enum MHD_RequestTerminationCode why G_GNUC_UNUSED)
{
    g_autofree Upload *upload = g_steal_pointer(state);
    if (upload != NULL)
        g_byte_array_unref(upload->body);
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
        server->daemon = MHD_start_daemon(
            MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL,
            NULL, serve, &server->service, MHD_OPTION_LISTEN_SOCKET, fd,
            MHD_OPTION_CONNECTION_LIMIT, CONNECTION_LIMIT, MHD_OPTION_CONNECTION_TIMEOUT,
            IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_END);
    if (server->daemon != NULL)
        return g_steal_pointer(&server);
    error_set(error, ERROR_SETUP, "%s", g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return NULL;
}

HttpServer *http_server_listen(const char *address, WebService service, GError **error)
{
    g_autofree char *url = g_strconcat("tcp://", address, NULL);
    g_autoptr(Endpoint) endpoint = endpoint_parse(url, "tcp", NULL);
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
    g_free(server);
}

const char *web_header(const WebRequest *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool web_request_is(const WebRequest *request, const char *method, const char *path)
{
    const char *asked = text_equal(request->method, "HEAD") ? "GET" : request->method;
    return text_equal(asked, method) && text_equal(request->path, path);
}

WebReply web_json(unsigned status, const Field *fields)
{
    g_autofree char *json = json_format_fields(fields);
    return (WebReply){status, "application/json", g_strconcat(json, "\n", NULL)};
}

WebReply web_error(unsigned status, const char *message)
{
    return web_json(status, FIELDS({"error", as_text(message)}));
}

WebReply web_health(const WebRequest *request, void *context G_GNUC_UNUSED)
{
    if (web_request_is(request, "GET", "/health/live"))
        return web_json(200, FIELDS({"status", as_text("live")}));
    if (!web_request_is(request, "GET", "/health/ready"))
        return web_error(404, "there is no such route");
    if (stop_requested())
        return web_json(503, FIELDS({"status", as_text("stopping")}));
    g_autoptr(GPtrArray) down = dependencies_down();
    if (down->len > 0)
        return web_json(503, FIELDS({"status", as_text("waiting")}, {"down", as_texts(down)}));
    return web_json(200, FIELDS({"status", as_text("ready")}));
}
