/* Takes the centre's requests from commands.<tenant>, on a connection of its own. */
#include "plugin-agent/agent.h"

#include "common/base/log.h"
#include "common/base/stop.h"
#include "common/protocol/envelope.h"
#include "common/protocol/routing.h"
#include "plugin-agent/state/site_terms.h"
#include "plugin-agent/state/tracked.h"
#include "plugin-agent/write_back.h"

#include <stdatomic.h>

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

/* They wait for a read too, since one that began under the old terms would count as a look back. */
static bool accept_terms(Agent *agent, const Terms *terms, GError **error)
{
    if (!await_end_of_read(agent, error))
        return false;
    state_begin(agent->state);
    site_terms_save(agent->state, terms);
    bool stored = state_commit(agent->state, error);
    g_mutex_unlock(&agent->reading);
    return stored;
}

typedef struct {
    const AgentConfig *config;
    const CancelRequest *request;
    WriteBack result;
    atomic_bool finished;
} Cancelling;

static void *cancel(void *context)
{
    Cancelling *cancelling = context;
    cancelling->result = write_back_cancel(cancelling->config, cancelling->request);
    cancelling->finished = true;
    return NULL;
}

/* One that cannot be tried now needs no answer: the centre asks again until it has one. */
static bool accept_cancel(Agent *agent, const CancelRequest *request, GError **error)
{
    const AgentConfig *config = agent->config;
    Broker *broker = agent->listening.broker;
    Cancelling cancelling = {.config = config, .request = request};
    /* OpenMRS may take longer than the connection can go without a heartbeat. */
    GThread *thread = g_thread_new("cancel", cancel, &cancelling);
    bool connected = true;
    while (connected && !cancelling.finished)
        connected = broker_pump(broker, 20 * MILLISECOND, error);
    g_thread_join(thread);
    if (!connected || cancelling.result.end != WRITE_BACK_DECLINED)
        return connected;

    g_autofree char *key = routing_key_format(config->tenant, ROUTING_DECLINED);
    g_autoptr(GBytes) plain = declining_format(&cancelling.result.declining);
    g_autoptr(GBytes) body = agent_config_seal(config, ROUTING_DECLINED, plain);
    return broker_publish(broker, config->appointment_exchange, key, body, 0, error) &&
           broker_flush(broker, error);
}

/* A site with a key takes only a resync unsealed, since a broken-into broker could forge that. */
static bool read_command(const AgentConfig *config, GBytes *body, SiteCommand *command,
                         GError **error)
{
    if (!envelope_is_sealed(body))
        return site_command_parse(body, command, error) &&
               (command->kind == SITE_COMMAND_RESYNC || !config->sealing.present ||
                fail(error, ERROR_INVALID, "a cancellation or terms must be sealed"));

    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(Key));
    g_array_append_vals(keys, &config->sealing.key, config->sealing.present);
    g_autofree char *sealed_as = routing_key_format(config->tenant, CANCEL_SEALED_AS);
    g_autoptr(GBytes) plain = envelope_open(keys, sealed_as, body, error);
    return plain != NULL && site_command_parse(plain, command, error);
}

static bool accept_command(Agent *agent, const SiteCommand *command, GError **error)
{
    switch (command->kind) {
    case SITE_COMMAND_CANCEL:
        return accept_cancel(agent, &command->cancel, error);
    case SITE_COMMAND_TERMS:
        return accept_terms(agent, &command->terms, error);
    default:
        return agent->openmrs == NULL || accept_resync(agent, &command->resync, error);
    }
}

static bool obey(Agent *agent, const Delivery *delivery, GError **error)
{
    Broker *broker = agent->listening.broker;
    g_auto(SiteCommand) command = {0};
    g_autoptr(GError) invalid = NULL;
    if (!read_command(agent->config, delivery->body, &command, &invalid)) {
        LOG_WARNING("command.refused", {"problem", as_text(invalid->message)});
        return broker_reject(broker, delivery->tag, error);
    }
    return accept_command(agent, &command, error) && broker_ack(broker, delivery->tag, error);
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
