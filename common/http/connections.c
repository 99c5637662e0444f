#include "common/http/connections.h"

#include "common/base/log.h"
#include "common/base/metrics.h"
#include "common/base/text.h"

#include <arpa/inet.h>
#include <string.h>

#define LOG_INTERVAL (10 * SECOND)
#define NETWORK_BYTES 8

static const Metric CLOSED = {
    "clinicwire_http_connections_closed_total",
    "Connections that were closed to make room, by the limit that was met."};

typedef struct {
    Watchdog *watchdog;
    char address[INET6_ADDRSTRLEN];
} Connection;

struct Connections {
    unsigned limit;
    unsigned per_address;
    GMutex lock;
    GArray *open; /* oldest first, and without those that have been told to close */
    int64_t unlogged;
    Instant log_at;
};

bool connections_peer_is_local(const struct sockaddr *peer)
{
    if (peer->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)peer)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    if (peer->sa_family != AF_INET6)
        return peer->sa_family == AF_UNIX;
    const struct in6_addr *address = &((const struct sockaddr_in6 *)peer)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(address) ||
           (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == IN_LOOPBACKNET);
}

/* One machine may use a whole /64, which therefore counts as one address. */
static void name_peer(const struct sockaddr *peer, char *name)
{
    if (peer->sa_family == AF_INET)
        inet_ntop(AF_INET, &((const struct sockaddr_in *)peer)->sin_addr, name, INET6_ADDRSTRLEN);
    if (peer->sa_family != AF_INET6)
        return;
    struct in6_addr address = ((const struct sockaddr_in6 *)peer)->sin6_addr;
    if (!IN6_IS_ADDR_V4MAPPED(&address))
        memset(address.s6_addr + NETWORK_BYTES, 0, sizeof address.s6_addr - NETWORK_BYTES);
    inet_ntop(AF_INET6, &address, name, INET6_ADDRSTRLEN);
}

Connections *connections_new(unsigned limit, unsigned per_address)
{
    Connections *connections = g_new0(Connections, 1);
    connections->limit = limit;
    connections->per_address = per_address;
    connections->open = g_array_new(FALSE, FALSE, sizeof(Connection));
    g_mutex_init(&connections->lock);
    return connections;
}

void connections_free(Connections *connections)
{
    if (connections == NULL)
        return;
    g_mutex_clear(&connections->lock);
    g_array_unref(connections->open);
    g_free(connections);
}

/* Of that address, or with NULL of any. If all the others are busy, it is the newest. */
static guint longest_waiting(const GArray *open, const char *address)
{
    guint found = open->len - 1;
    Instant earliest = INSTANT_MAX;
    for (guint i = 0; i < open->len; i++) {
        const Connection *each = &g_array_index(open, Connection, i);
        Instant since = watchdog_armed_at(each->watchdog);
        if (since == NEVER || since >= earliest ||
            (address != NULL && !text_equal(address, each->address)))
            continue;
        found = i;
        earliest = since;
    }
    return found;
}

static void make_room(Connections *connections, const char *address)
{
    guint index = longest_waiting(connections->open, address);
    const Connection *closing = &g_array_index(connections->open, Connection, index);
    const char *limit = address != NULL ? "address" : "server";
    metrics_add(metrics_of_process(), &CLOSED, FIELDS({"limit", as_text(limit)}), 1);
    connections->unlogged++;
    if (instant_monotonic() >= connections->log_at) {
        LOG_WARNING("http.too_many_connections", {"limit", as_text(limit)},
                    {"address", as_text(closing->address)},
                    {"closed", as_int(connections->unlogged)});
        connections->unlogged = 0;
        connections->log_at = instant_monotonic() + LOG_INTERVAL;
    }
    watchdog_release(closing->watchdog);
    g_array_remove_index(connections->open, index);
}

void connections_add(Connections *connections, Watchdog *watchdog, const struct sockaddr *peer)
{
    Connection added = {.watchdog = watchdog};
    name_peer(peer, added.address);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&connections->lock);
    GArray *open = g_array_append_val(connections->open, added);
    unsigned alike = 0;
    for (guint i = 0; i < open->len; i++)
        alike += text_equal(g_array_index(open, Connection, i).address, added.address);
    if (connections->per_address > 0 && alike > connections->per_address &&
        !connections_peer_is_local(peer))
        make_room(connections, added.address);
    else if (open->len > connections->limit)
        make_room(connections, NULL);
}

void connections_remove(Connections *connections, const Watchdog *watchdog)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&connections->lock);
    for (guint i = connections->open->len; i > 0; i--)
        if (g_array_index(connections->open, Connection, i - 1).watchdog == watchdog)
            g_array_remove_index(connections->open, i - 1);
}
