
#include "common/base/log.h"
#include "common/base/stop.h"
#include "common/base/text.h"
#include "processor/clinical/clinical.h"
#include "processor/inbound/inbound.h"
#include "processor/kafka/kafka.h"
#include "processor/scheduler/scheduler.h"
#include "processor/web/relay.h"
#include "processor/web/web_server.h"
#include "processor/worker/worker.h"

#include <sys/resource.h>

#define USUAL_ROLES "inbound,scheduler,worker,web,clinical"
#define ROLES USUAL_ROLES ",kafka"

static const struct {
    const char *role;
    GThreadFunc run;
} THREADS[] = {
    {"inbound", inbound_odd_shards_run},
    {"inbound", inbound_even_shards_run},
    {"inbound", inbound_clinical_run},
    {"inbound", inbound_marking_run},
    {"scheduler", scheduler_run},
    {"scheduler", upkeep_run},
    {"scheduler", counting_run},
    {"scheduler", watch_run},
    {"scheduler", journal_run},
    {"worker", worker_run},
    {"web", relay_run},
    {"clinical", dispatch_run},
    {"clinical", paging_run},
    {"clinical", discharging_run},
    {"clinical", reporting_run},
    {"clinical", syncing_run},
#ifdef CLINICWIRE_KAFKA
    {"kafka", kafka_run},
#endif
};

static char *chosen_roles(const Args *args, const CentreConfig *config, GError **error)
{
    g_autoptr(GPtrArray) roles = g_ptr_array_new();
    for (int i = 0; args_at(args, i) != NULL; i++) {
        const char *role = args_at(args, i);
        if (!text_list_has(ROLES, role)) {
            error_set(error, ERROR_USAGE, "\"%s\" is not a role; they are " ROLES, role);
            return NULL;
        }
        g_ptr_array_add(roles, (char *)role);
    }
    if (roles->len > 0)
        return text_join(roles, ",");
    return g_strdup(config->kafka.brokers != NULL ? ROLES : USUAL_ROLES);
}

static bool check_kafka(const CentreConfig *config, GError **error)
{
    if (!text_equal(THREADS[G_N_ELEMENTS(THREADS) - 1].role, "kafka"))
        return fail(error, ERROR_USAGE,
                    "this build has no kafka role; build with -DCLINICWIRE_KAFKA=ON");
    return config->kafka.brokers != NULL ||
           fail(error, ERROR_USAGE, "the kafka role needs kafka_brokers, such as kafka1:9093");
}

static bool check_brokers(const CentreConfig *config, const char *roles, GError **error)
{
    if (text_list_has(roles, "kafka") && !check_kafka(config, error))
        return false;
    if (text_alike(roles, "kafka"))
        return true;
    bool needs_external = text_list_has(roles, "inbound") || text_list_has(roles, "scheduler") ||
                          text_list_has(roles, "web");
    return broker_config_require(needs_external ? &config->external : &config->internal, error);
}

/* Each request in flight is a socket, and the usual soft limit is 1,024. */
static void allow_many_sockets(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool run(const Args *args, GError **error)
{
    g_autoptr(CentreConfig) config = centre_config_load(args, error);
    g_autofree char *roles = config != NULL ? chosen_roles(args, config, error) : NULL;
    if (roles == NULL || !check_brokers(config, roles, error))
        return false;
    if (config->http_listen == NULL && args_at(args, 0) != NULL && text_list_has(roles, "web"))
        return fail(error, ERROR_USAGE, "the web role needs http_listen, such as 127.0.0.1:8080");
    allow_many_sockets();
    stop_on_signals();
    log_use_json(config->log_json);
    g_autoptr(WebServer) server =
        config->http_listen != NULL ? web_server_open(config, roles, error) : NULL;
    if (config->http_listen != NULL && server == NULL)
        return false;
    LOG_INFO("centre.started", {"roles", as_text(roles)}, {"version", as_text(CLINICWIRE_VERSION)});
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(THREADS); i++)
        if (text_list_has(roles, THREADS[i].role))
            g_ptr_array_add(threads, g_thread_new(THREADS[i].role, THREADS[i].run, config));
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    LOG_INFO("centre.stopped", {"roles", as_text(roles)});
    return stop_wait(error);
}

const Command COMMAND_RUN = {
    .name = "run",
    .arguments = "[ROLE...]",
    .most_arguments = ANY_NUMBER,
    .summary =
        "Run the roles that are named, or all of them, until stopped.\n"
        "They are " USUAL_ROLES ", and kafka if kafka_brokers is set.\nAny number of each may run.",
    .example = "run worker --http-listen 127.0.0.1:8080",
    .run = run,
};
