/* Reads OpenMRS again and again, as often as its database can easily bear. */
#include "plugin-agent/agent.h"

#include "common/base/stop.h"
#include "plugin-agent/capture.h"
#include "plugin-agent/pace.h"
#include "plugin-agent/watch.h"

#define ROUNDS_PER_ORDER_READ 12

static void read_once(Agent *agent)
{
    g_autoptr(GMutexLocker) reading = g_mutex_locker_new(&agent->reading);
    g_autoptr(GError) error = NULL;
    Instant began = instant_monotonic();
    Duration paced_apart = 0;
    bool whole = capture_changes(agent->state, &agent->found_by_read, &paced_apart, &error);
    agent->read_took = instant_monotonic() - began - paced_apart;
    /* Time spent waiting on a dead server was no work for it, and must not put off the retry. */
    if (whole || !error_is(error, ERROR_UNAVAILABLE))
        agent->read_interval = pace_after_read(agent->config, agent->read_took);
    if (whole) {
        agent->last_read = instant_now();
        agent->read_failed = false;
        dependency_up(agent->openmrs);
    } else if (!stop_requested()) {
        dependency_down(agent->openmrs, error->message);
        agent->read_failed = true;
    }
    /* A read that a stop cut short has not caught up. */
    if (!stop_requested())
        agent->found_by_read = 0;
}

void *reader_run(void *context)
{
    Agent *agent = context;
    while (!stop_requested()) {
        read_once(agent);
        Duration backoff = dependency_wait(agent->openmrs);
        stop_sleep(MAX(agent->read_interval, backoff));
    }
    return NULL;
}

/* On a thread of its own, so that a page never waits for a long read of appointments. */
void *watcher_run(void *context)
{
    Agent *agent = context;
    for (int64_t round = 0; !stop_requested(); round++) {
        g_autoptr(GError) error = NULL;
        g_mutex_lock(&agent->watching);
        bool whole =
            watch_clinical_tables(agent->state, round % ROUNDS_PER_ORDER_READ == 0, &error);
        g_mutex_unlock(&agent->watching);
        if (whole)
            dependency_up(agent->clinical);
        else
            dependency_down(agent->clinical, error->message);
        Duration pause = pace_after_read(agent->config, 0);
        Duration backoff = dependency_wait(agent->clinical);
        stop_sleep(MAX(pause, backoff));
    }
    return NULL;
}
