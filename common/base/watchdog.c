#include "common/base/watchdog.h"

#include "common/base/stop.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE_WHEN_STOPPING (4 * SECOND)

struct Watchdog {
    int socket; /* our own copy, since the library may close its number and another reuse it */
    Duration patience;
    _Atomic Instant armed_at;
};

static GMutex lock;
static GList *all;

static void release_the_overdue(void)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    for (const GList *link = all; link != NULL; link = link->next) {
        Watchdog *watchdog = link->data;
        Instant armed_at = atomic_load(&watchdog->armed_at);
        Duration patience = stop_requested() ? PATIENCE_WHEN_STOPPING : watchdog->patience;
        if (armed_at != NEVER && instant_monotonic() - armed_at > patience)
            watchdog_release(watchdog);
    }
}

static void *patrol(void *unused G_GNUC_UNUSED)
{
    for (;;) {
        g_usleep(SECOND);
        release_the_overdue();
    }
    return NULL;
}

Watchdog *watchdog_new(int socket, Duration patience)
{
    static GThread *thread;
    Watchdog *watchdog = g_new0(Watchdog, 1);
    watchdog->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    watchdog->patience = patience;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (thread == NULL)
        thread = g_thread_new("watchdog", patrol, NULL);
    all = g_list_prepend(all, watchdog);
    return watchdog;
}

void watchdog_free(Watchdog *watchdog)
{
    if (watchdog == NULL)
        return;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    all = g_list_remove(all, watchdog);
    close(watchdog->socket);
    g_free(watchdog);
}

void watchdog_arm(Watchdog *watchdog)
{
    atomic_store(&watchdog->armed_at, instant_monotonic());
}

void watchdog_disarm(Watchdog *watchdog)
{
    atomic_store(&watchdog->armed_at, NEVER);
}

Instant watchdog_armed_at(const Watchdog *watchdog)
{
    return atomic_load(&watchdog->armed_at);
}

void watchdog_release(const Watchdog *watchdog)
{
    shutdown(watchdog->socket, SHUT_RDWR);
}
