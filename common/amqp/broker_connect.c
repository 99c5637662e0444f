/* Opening and closing a connection, and saying why it failed. */
#include "common/amqp/broker_private.h"

#include "common/base/stop.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/time.h>

#define HEARTBEAT_SECONDS 15
/* RabbitMQ's own default, and it grants no longer than that. */
#define METERED_HEARTBEAT_SECONDS 60
#define FRAME_SIZE 131072
#define CONNECT_TIMEOUT (10 * SECOND)
#define REPLY_TIMEOUT (20 * SECOND)
#define CLOSE_TIMEOUT (2 * SECOND)
#define STALL_TIMEOUT (60 * SECOND)

struct timeval broker_timeval(Duration duration)
{
    return (struct timeval){.tv_sec = duration / SECOND, .tv_usec = duration % SECOND};
}

char *broker_text(amqp_bytes_t bytes)
{
    return g_utf8_make_valid(bytes.len > 0 ? bytes.bytes : "", (gssize)bytes.len);
}

bool broker_check_status(Broker *broker, int status, GError **error)
{
    watchdog_disarm(broker->watchdog);
    if (status >= AMQP_STATUS_OK)
        return true;
    broker->open = false;
    bool silent = status == AMQP_STATUS_HEARTBEAT_TIMEOUT || status == AMQP_STATUS_TIMEOUT;
    return fail(error, ERROR_UNAVAILABLE, "the broker at %s %s (%s)", broker->label,
                silent ? "stopped answering" : "is no longer connected",
                amqp_error_string2(status));
}

bool broker_fail_closed(Broker *broker, const amqp_method_t *method, GError **error)
{
    const amqp_channel_close_t *channel = method->decoded;
    const amqp_connection_close_t *connection = method->decoded;
    bool whole = method->id == AMQP_CONNECTION_CLOSE_METHOD;
    int code = whole ? connection->reply_code : channel->reply_code;
    g_autofree char *text = broker_text(whole ? connection->reply_text : channel->reply_text);
    broker->open = !whole;
    broker->channel_closed = true;
    ErrorClass class = ERROR_UNAVAILABLE;
    if (code == AMQP_ACCESS_REFUSED || code == AMQP_NOT_ALLOWED)
        class = ERROR_DENIED;
    else if (code == AMQP_PRECONDITION_FAILED)
        class = ERROR_INVALID;
    else if (code == AMQP_NOT_FOUND)
        class = ERROR_MISSING;
    return fail(error, class, "the broker at %s said: %s", broker->label, text);
}

bool broker_check_reply(Broker *broker, amqp_rpc_reply_t reply, GError **error)
{
    watchdog_disarm(broker->watchdog);
    if (reply.reply_type == AMQP_RESPONSE_NORMAL)
        return true;
    if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION)
        return broker_fail_closed(broker, &reply.reply, error);
    return broker_check_status(broker, MIN(reply.library_error, AMQP_STATUS_NO_MEMORY), error);
}

bool broker_check_rpc(Broker *broker, GError **error)
{
    return broker_check_reply(broker, amqp_get_rpc_reply(broker->connection), error);
}

bool broker_target_init(BrokerTarget *target, const char *urls, Trust trust, bool allow_plaintext,
                        GError **error)
{
    target->trust = trust;
    target->endpoints = endpoint_parse_list(urls, "amqps,amqp", error);
    if (target->endpoints == NULL)
        return false;
    for (guint i = 0; i < target->endpoints->len; i++) {
        const Endpoint *endpoint = target->endpoints->pdata[i];
        if (endpoint->user == NULL || endpoint->password == NULL)
            return fail(error, ERROR_INVALID, "needs a login: amqps://user:password@host:port");
        if (!endpoint_check_secure(endpoint, allow_plaintext, error))
            return false;
    }
    return true;
}

void broker_target_clear(BrokerTarget *target)
{
    g_clear_pointer(&target->endpoints, g_ptr_array_unref);
}

const char *broker_vhost(const Endpoint *endpoint)
{
    return *endpoint->path != '\0' ? endpoint->path : "/";
}

static bool fail_to_reach(const Broker *broker, const Endpoint *endpoint, int status,
                          GError **error)
{
    g_autofree char *refusal = NULL;
    const char *cause = "nothing answers there; check that it runs, and the port and firewall";
    if (broker->certificate_refusal != 0) {
        refusal = tls_explain(broker->certificate_refusal, endpoint->host);
        cause = refusal;
    } else if (status == AMQP_STATUS_HOSTNAME_RESOLUTION_FAILED) {
        cause = "its name is not found; check the spelling, and this machine's DNS and network";
    } else if (status == AMQP_STATUS_TIMEOUT) {
        cause = "it did not answer in time; check the network and the firewall";
    } else if (status <= AMQP_STATUS_SSL_ERROR) {
        cause = "the TLS handshake failed; check that this is its TLS port and offers TLS 1.3";
    }
    return fail(error, ERROR_UNAVAILABLE, "cannot reach the broker at %s: %s", broker->label,
                cause);
}

static bool open_socket(Broker *broker, const Endpoint *endpoint, const Trust *trust,
                        GError **error)
{
    bool secure = endpoint_is_secure(endpoint);
    amqp_socket_t *socket =
        secure ? amqp_ssl_socket_new(broker->connection) : amqp_tcp_socket_new(broker->connection);
    if (secure) {
        /* OpenSSL checks the name in the library's place, which cannot match an address. */
        amqp_ssl_socket_set_verify_hostname(socket, false);
        if (!tls_demand(amqp_ssl_socket_get_context(socket), trust, endpoint->host,
                        &broker->certificate_refusal, error))
            return false;
    }
    struct timeval timeout = broker_timeval(CONNECT_TIMEOUT);
    int status = amqp_socket_open_noblock(socket, endpoint->host, endpoint->port, &timeout);
    if (status != AMQP_STATUS_OK)
        return fail_to_reach(broker, endpoint, status, error);
    int fd = amqp_get_sockfd(broker->connection);
    unsigned stall = STALL_TIMEOUT / MILLISECOND;
    setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &stall, sizeof stall);
    /* Before version 0.14, a publish on a silent connection never returns by itself. */
    broker->watchdog = watchdog_new(fd, STALL_TIMEOUT);
    return true;
}

static bool log_in(Broker *broker, const Endpoint *endpoint, const char *purpose,
                   int heartbeat_seconds, GError **error)
{
    /* Unless asked, the broker does not tell of an alarm, or of a consumer's deleted queue. */
    const amqp_field_value_t yes = {.kind = AMQP_FIELD_KIND_BOOLEAN, .value.boolean = true};
    amqp_table_entry_t capabilities[] = {
        {amqp_cstring_bytes("connection.blocked"), yes},
        {amqp_cstring_bytes("consumer_cancel_notify"), yes},
    };
    amqp_table_entry_t properties[] = {
        {amqp_cstring_bytes("capabilities"),
         {.kind = AMQP_FIELD_KIND_TABLE, .value.table = {2, capabilities}}},
        {amqp_cstring_bytes("connection_name"),
         {.kind = AMQP_FIELD_KIND_UTF8, .value.bytes = amqp_cstring_bytes(purpose)}},
    };
    const amqp_table_t table = {2, properties};
    struct timeval timeout = broker_timeval(REPLY_TIMEOUT);
    amqp_set_rpc_timeout(broker->connection, &timeout);
    watchdog_arm(broker->watchdog);
    amqp_rpc_reply_t reply = amqp_login_with_properties(
        broker->connection, broker_vhost(endpoint), 0, FRAME_SIZE, heartbeat_seconds, &table,
        AMQP_SASL_METHOD_PLAIN, endpoint->user, endpoint->password);
    if (!broker_check_reply(broker, reply, error))
        return fail_within(error, "cannot log in as %s: ", endpoint->user);
    broker->open = true;
    return true;
}

static bool open_channel(Broker *broker, GError **error)
{
    watchdog_arm(broker->watchdog);
    amqp_channel_open(broker->connection, CHANNEL);
    if (!broker_check_rpc(broker, error))
        return false;
    watchdog_arm(broker->watchdog);
    amqp_confirm_select(broker->connection, CHANNEL);
    return broker_check_rpc(broker, error);
}

Broker *broker_connect(const BrokerTarget *target, const char *purpose, GError **error)
{
    int heartbeat_seconds = target->metered ? METERED_HEARTBEAT_SECONDS : HEARTBEAT_SECONDS;
    g_autoptr(GError) failure = NULL;
    for (guint i = 0; i < target->endpoints->len && (i == 0 || !stop_requested()); i++) {
        const Endpoint *endpoint = target->endpoints->pdata[i];
        g_autoptr(Broker) broker = g_new0(Broker, 1);
        broker->connection = amqp_new_connection();
        broker->label = g_strdup(endpoint->label);
        g_clear_error(&failure);
        if (open_socket(broker, endpoint, &target->trust, &failure) &&
            log_in(broker, endpoint, purpose, heartbeat_seconds, &failure) &&
            open_channel(broker, &failure))
            return g_steal_pointer(&broker);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

void broker_free(Broker *broker)
{
    if (broker == NULL)
        return;
    if (broker->open && broker->blocked == NULL) {
        /* Closing the channel first makes the broker act on the last acknowledgments. */
        struct timeval timeout = broker_timeval(CLOSE_TIMEOUT);
        amqp_set_rpc_timeout(broker->connection, &timeout);
        watchdog_arm(broker->watchdog);
        if (!broker->channel_closed)
            amqp_channel_close(broker->connection, CHANNEL, AMQP_REPLY_SUCCESS);
        amqp_connection_close(broker->connection, AMQP_REPLY_SUCCESS);
    }
    amqp_destroy_connection(broker->connection);
    watchdog_free(broker->watchdog);
    delivery_free(broker->arriving);
    g_clear_pointer(&broker->arriving_body, g_byte_array_unref);
    g_queue_clear_full(&broker->arrived, (GDestroyNotify)delivery_free);
    g_free(broker->blocked);
    g_free(broker->label);
    g_free(broker);
}
