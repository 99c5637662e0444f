#include "plugin-agent/cli/commands.h"

#include "common/base/log.h"
#include "common/base/stop.h"
#include "common/protocol/event.h"
#include "plugin-agent/control.h"
#include "plugin-agent/pace.h"
#include "plugin-agent/state/clinical_progress.h"
#include "plugin-agent/web.h"

#define UPKEEP_INTERVAL (250 * MILLISECOND)

static void agent_init(Agent *agent, const AgentConfig *config, State *state)
{
    Duration limit = config->reconnect_limit;
    agent->config = config;
    agent->state = state;
    agent->run_id = id_random();
    g_mutex_init(&agent->reading);
    g_mutex_init(&agent->watching);
    agent->publishing = (BrokerLink){
        .target = &config->broker,
        .purpose = "clinicwire-agent events",
        .dependency = dependency_new("broker", "events", limit),
    };
    agent->listening = (BrokerLink){
        .target = &config->broker,
        .purpose = "clinicwire-agent commands",
        .greet = listener_greet,
        .context = config,
        .dependency = dependency_new("broker", "commands", limit),
    };
    if (config->openmrs == NULL)
        return;
    agent->openmrs = dependency_new("openmrs", "reading", limit);
    agent->read_interval = pace_after_read(config, 0);
    if ((config->workflows & WATCHING_WORKFLOWS) != 0)
        agent->clinical = dependency_new("openmrs", "clinical", limit);
}

static void agent_clear(Agent *agent)
{
    broker_link_clear(&agent->publishing);
    broker_link_clear(&agent->listening);
    dependency_free(agent->openmrs);
    dependency_free(agent->clinical);
    g_mutex_clear(&agent->reading);
    g_mutex_clear(&agent->watching);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Agent, agent_clear)

/* Kept on disk so that `status` can tell of it after the trouble, or the agent, has gone. */
static void remember_last_error(Agent *agent, Instant *remembered)
{
    Instant at = NEVER;
    g_autofree char *problem = dependencies_last_problem(&at);
    if (at == *remembered)
        return;
    state_begin(agent->state);
    Metadata metadata = metadata_read(agent->state);
    g_strlcpy(metadata.last_error, problem, sizeof metadata.last_error);
    metadata.last_error_at = at;
    metadata_write(agent->state, &metadata);
    if (state_commit(agent->state, NULL))
        *remembered = at;
}

static void keep_up(Agent *agent)
{
    g_autoptr(HttpServer) control = NULL;
    Instant remembered = NEVER;
    do {
        if (state_recover_if_moved(agent->state))
            g_clear_pointer(&control, http_server_free);
        /* A full disk may refuse the socket, which is no reason to stop sending. */
        if (control == NULL)
            control = control_listen(agent, NULL);
        remember_last_error(agent, &remembered);
    } while (stop_sleep(UPKEEP_INTERVAL));
}

static void run_threads(Agent *agent)
{
    state_begin(agent->state);
    clinical_progress_drop_cursors_but(agent->state, agent->config->workflows);
    g_autoptr(GError) error = NULL;
    if (!state_commit(agent->state, &error))
        LOG_WARNING("cursors.not_cleared", {"problem", as_text(error->message)});

    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_ptr_array_add(threads, g_thread_new("publisher", publisher_run, agent));
    g_ptr_array_add(threads, g_thread_new("listener", listener_run, agent));
    if (agent->openmrs != NULL)
        g_ptr_array_add(threads, g_thread_new("reader", reader_run, agent));
    if (agent->clinical != NULL)
        g_ptr_array_add(threads, g_thread_new("watcher", watcher_run, agent));
    keep_up(agent);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}

static bool run(const Args *args, GError **error)
{
    g_autoptr(AgentConfig) config = agent_config_load(args, error);
    if (config == NULL || !become_state_owner(config, error))
        return false;
    log_use_json(config->log_json);
    g_autoptr(State) state = state_open(config, STATE_FOR_AGENT, error);
    if (state == NULL)
        return false;
    stop_on_signals();
    g_auto(Agent) agent = {0};
    agent_init(&agent, config, state);
    g_autoptr(HttpServer) web = NULL;
    if (config->http_listen != NULL) {
        const WebService service = {
            .handle = web_serve, .context = &agent, .body_limit = EVENT_SIZE_LIMIT};
        web = http_server_listen(config->http_listen, service, error);
        if (web == NULL)
            return false;
    }
    LOG_INFO("agent.started", {"tenant", as_text(config->tenant)},
             {"version", as_text(CLINICWIRE_VERSION)},
             {"sealing", as_bool(config->sealing.present)});
    run_threads(&agent);
    LOG_INFO("agent.stopped", {"tenant", as_text(config->tenant)});
    return stop_wait(error);
}

const Command COMMAND_RUN = {
    .name = "run",
    .summary = "Watch OpenMRS and send its changes to the centre, until stopped.",
    .example = "run --config /etc/clinicwire/agent.ini",
    .run = run,
};
