/*
 * Frees a thread that a library call has left waiting on a socket, by shutting the socket down.
 * After a stop request it allows only a few seconds, so that SIGTERM never waits on a dead link.
 */
#pragma once

#include "common/base/instant.h"

typedef struct Watchdog Watchdog;

Watchdog *watchdog_new(int socket, Duration patience);
void watchdog_free(Watchdog *watchdog);
/* These go around each call that may block. */
void watchdog_arm(Watchdog *watchdog);
void watchdog_disarm(Watchdog *watchdog);
/* When it was armed, by the monotonic clock; NEVER if it is not. */
Instant watchdog_armed_at(const Watchdog *watchdog);
/* Shuts the socket down without waiting. */
void watchdog_release(const Watchdog *watchdog);
