/*
 * A server's open connections. When an address has too many, or all together have, the one that has
 * waited longest for its request is closed, so that idle ones never keep a caller out.
 */
#pragma once

#include "common/base/watchdog.h"

#include <stdbool.h>
#include <sys/socket.h>

typedef struct Connections Connections;

/* `per_address` is 0 for no such limit. Loopback never has one: all local callers share it. */
Connections *connections_new(unsigned limit, unsigned per_address);
void connections_free(Connections *connections);

/* Any thread may call these. A connection counts as waiting while its watchdog is armed. */
void connections_add(Connections *connections, Watchdog *watchdog, const struct sockaddr *peer);
void connections_remove(Connections *connections, const Watchdog *watchdog);

bool connections_peer_is_local(const struct sockaddr *peer);
