#include "common/base/stop.h"

#include <signal.h>

static GMutex lock;
static GCond changed;
static int requested;
static GError *first_cause;
static sigset_t stop_signals;

static void *await_signal(void *unused G_GNUC_UNUSED)
{
    int number = 0;
    sigwait(&stop_signals, &number);
    stop_because(NULL);
    return NULL;
}

void stop_on_signals(void)
{
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    g_thread_unref(g_thread_new("signals", await_signal, NULL));
}

void stop_because(const GError *cause)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (cause != NULL && first_cause == NULL)
        first_cause = g_error_copy(cause);
    g_atomic_int_set(&requested, 1);
    g_cond_broadcast(&changed);
}

bool stop_requested(void)
{
    return g_atomic_int_get(&requested) != 0;
}

bool stop_sleep(Duration duration)
{
    Instant deadline = instant_monotonic() + duration;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    while (!stop_requested())
        if (!g_cond_wait_until(&changed, &lock, deadline))
            return true;
    return false;
}

bool stop_wait(GError **error)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    while (!stop_requested())
        g_cond_wait(&changed, &lock);
    return first_cause == NULL || fail_with(error, &first_cause);
}
