/* Takes the centre's requests from commands.<tenant>, on a connection of its own. */
#include "plugin-agent/agent.h"

#include "common/log.h"
#include "common/stop.h"
#include "plugin-agent/state/tracked.h"

#define PREFETCH 4
#define WAIT (200 * MILLISECOND)

bool listener_greet(Broker *broker, const void *context, GError **error)
{
    const AgentConfig *config = context;
    g_autofree char *queue = g_strconcat(config->commands_prefix, config->tenant, NULL);
    return broker_consume(broker, queue, PREFETCH, error);
}

/* A read may take minutes, and the connection must keep its heartbeat meanwhile. */
static bool await_end_of_read(Agent *agent, GError **error)
{
    while (!g_mutex_trylock(&agent->reading)) {
        if (stop_requested())
            return fail(error, ERROR_UNAVAILABLE, "the agent is stopping");
        if (!broker_pump(agent->listening.broker, 5 * MILLISECOND, error))
            return false;
    }
    return true;
}

static bool accept_resync(Agent *agent, const Resync *resync, GError **error)
{
    if (!await_end_of_read(agent, error))
        return false;
    state_begin(agent->state);
    tracked_accept_resync(agent->state, resync);
    bool stored = state_commit(agent->state, error);
    g_mutex_unlock(&agent->reading);
    if (stored && resync->last)
        LOG_INFO("resync.accepted", {"tenant", as_text(agent->config->tenant)});
    return stored;
}

static bool obey(Agent *agent, const Delivery *delivery, GError **error)
{
    Broker *broker = agent->listening.broker;
    g_auto(Resync) resync = {0};
    g_autoptr(GError) invalid = NULL;
    if (!resync_parse(delivery->body, &resync, &invalid)) {
        LOG_WARNING("command.refused", {"problem", as_text(invalid->message)});
        return broker_reject(broker, delivery->tag, error);
    }
    if (agent->openmrs != NULL && !accept_resync(agent, &resync, error))
        return false;
    return broker_ack(broker, delivery->tag, error);
}

void *listener_run(void *context)
{
    Agent *agent = context;
    BrokerLink *link = &agent->listening;
    while (!stop_requested()) {
        broker_link_connect(link);
        g_autoptr(Delivery) delivery = link->broker != NULL ? broker_take(link->broker) : NULL;
        g_autoptr(GError) error = NULL;
        if (delivery == NULL)
            broker_link_pump(link, WAIT);
        else if (!obey(agent, delivery, &error))
            broker_link_fail(link, error);
    }
    return NULL;
}
