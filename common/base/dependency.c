#include "common/base/dependency.h"

#include "common/base/log.h"
#include "common/base/metrics.h"
#include "common/base/text.h"

#define FIRST_WAIT (200 * MILLISECOND)
/* A server that takes a connection and then fails the first request must not reset the backoff. */
#define STEADY_AFTER (5 * SECOND)

struct Dependency {
    const char *name;
    const char *user;
    Duration longest_wait;
    char *problem;
    int failures;
    Instant up_since;
    Instant retry_at;
};

static const Metric UP = {"clinicwire_dependency_up",
                          "1 while a thread can reach a server that it needs."};

static GMutex lock;
static GList *all;
static char *last_problem;
static Instant last_problem_began;

static void measure(const Dependency *dependency, bool up)
{
    metrics_set(metrics_of_process(), &UP,
                FIELDS({"name", as_text(dependency->name)}, {"user", as_text(dependency->user)}),
                up);
}

Dependency *dependency_new(const char *name, const char *user, Duration longest_wait)
{
    Dependency *dependency = g_new0(Dependency, 1);
    dependency->name = name;
    dependency->user = user;
    dependency->longest_wait = longest_wait;
    dependency->problem = g_strdup("not reached yet");
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    all = g_list_append(all, dependency);
    measure(dependency, false);
    return dependency;
}

void dependency_free(Dependency *dependency)
{
    if (dependency == NULL)
        return;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    all = g_list_remove(all, dependency);
    g_free(dependency->problem);
    g_free(dependency);
}

void dependency_up(Dependency *dependency)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (dependency->problem == NULL)
        return;
    text_replace(&dependency->problem, NULL);
    dependency->up_since = instant_monotonic();
    dependency->retry_at = NEVER;
    measure(dependency, true);
    LOG_INFO("dependency.up", {"name", as_text(dependency->name)},
             {"for", as_text(dependency->user)});
}

void dependency_down(Dependency *dependency, const char *problem)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    Instant now = instant_monotonic();
    if (dependency->problem == NULL && now - dependency->up_since > STEADY_AFTER)
        dependency->failures = 0;
    dependency->failures++;
    measure(dependency, false);
    dependency->retry_at = now + backoff_wait(FIRST_WAIT, dependency->longest_wait,
                                              dependency->failures, g_random_double());
    if (text_equal(dependency->problem, problem))
        return;
    text_replace(&dependency->problem, problem);
    text_replace(&last_problem, problem);
    last_problem_began = instant_now();
    LOG_WARNING("dependency.down", {"name", as_text(dependency->name)},
                {"for", as_text(dependency->user)}, {"problem", as_text(problem)});
}

Duration dependency_wait(Dependency *dependency)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    Duration wait = dependency->retry_at - instant_monotonic();
    return MAX(wait, 0);
}

char *dependency_problem(Dependency *dependency)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    return g_strdup(dependency->problem);
}

GPtrArray *dependencies_down(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (all == NULL)
        g_ptr_array_add(names, g_strdup("startup"));
    for (const GList *link = all; link != NULL; link = link->next) {
        const Dependency *dependency = link->data;
        if (dependency->problem != NULL &&
            !g_ptr_array_find_with_equal_func(names, dependency->name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(dependency->name));
    }
    return names;
}

char *dependencies_last_problem(Instant *began)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    *began = last_problem_began;
    return g_strdup(last_problem);
}

Duration backoff_wait(Duration first, Duration longest, int failures, double chance)
{
    Duration ceiling = first;
    for (int i = 1; i < failures && ceiling < longest; i++)
        ceiling *= 2;
    ceiling = MIN(ceiling, longest);
    return (Duration)((double)ceiling * (1 + chance) / 2);
}
