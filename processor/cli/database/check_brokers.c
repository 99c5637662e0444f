#include "processor/cli/database/check_brokers.h"

#include "common/cli/cluster_check.h"
#include "processor/provisioning/management.h"
#include "processor/provisioning/shard_bindings.h"
#include "processor/queues/shard_queues.h"
#include "processor/queues/topology.h"

#include <inttypes.h>

/* Two connections, and the three files that RabbitMQ 3.10 reserves for its queue of commands. */
#define FILES_PER_SITE 5
#define FILES_FOR_THE_CENTRE 500

static void check_queues(CheckReport *report, const BrokerConfig *settings, const GPtrArray *queues)
{
    g_autofree char *subject = g_strconcat(settings->name, " broker", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Broker) broker = broker_config_require(settings, &error)
                                   ? broker_connect(&settings->target, "clinicwire check", &error)
                                   : NULL;
    for (guint i = 0; error == NULL && i < queues->len; i++) {
        const char *queue = queues->pdata[i];
        int64_t depth = 0;
        if (broker_queue_depth(broker, queue, &depth, &error))
            check_report_add(report, subject, VERDICT_OK, "%" PRId64 " waiting in %s", depth,
                             queue);
    }
    if (error == NULL) {
        g_autofree char *nodes = g_strconcat(subject, " node", NULL);
        cluster_check(report, nodes, &settings->target);
        return;
    }
    if (error_is(error, ERROR_MISSING))
        error_advise(&error, "run `clinicwire init`");
    if (error_is(error, ERROR_DENIED))
        error_advise(&error,
                     "check the login and the vhost in %s_broker_url, or run `clinicwire init` if "
                     "`broker save` has closed the broker",
                     settings->name);
    check_report_add(report, subject, VERDICT_FAILED, "%s", error->message);
}

/* Gives the API if it can be used. */
static Management *check_management(CheckReport *report, const CentreConfig *config,
                                    const BrokerConfig *settings)
{
    if (settings->admin_url == NULL)
        return NULL;
    g_autofree char *subject = g_strconcat(settings->name, " management API", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Json) vhost = NULL;
    g_autoptr(Management) api = management_new(config, settings, &error);
    if (api == NULL || !management_get(api, API_PATH("vhosts", api->vhost), NULL, &vhost, &error))
        check_report_add(report, subject, VERDICT_FAILED, "%s", error->message);
    else if (vhost == NULL)
        check_report_add(report, subject, VERDICT_FAILED, "no vhost %s; run `clinicwire init`",
                         api->vhost);
    else
        check_report_add(report, subject, VERDICT_OK, "%s accepts the login", api->api->label);
    return vhost != NULL ? g_steal_pointer(&api) : NULL;
}

/* A node that runs out of them takes no more connections, and does not say why. */
static void check_open_files(CheckReport *report, const Management *api, guint tenants)
{
    int64_t needed = FILES_FOR_THE_CENTRE + (int64_t)FILES_PER_SITE * tenants;
    g_autoptr(GError) error = NULL;
    g_autoptr(Json) nodes = NULL;
    bool is_read = management_get(api, API_PATH("nodes"), "columns=name,fd_total", &nodes, &error);
    for (size_t i = 0; is_read && i < json_length(nodes); i++) {
        const Json *node = json_item(nodes, i);
        /* One that is stopped, or has just started, states none. */
        int64_t limit = needed;
        is_read = json_read_count(node, "fd_total", INT64_MAX, &limit, &error);
        if (limit < needed)
            check_report_add(report, "open files", VERDICT_WARNING,
                             "%s may open %" PRId64 ", and %u sites need %" PRId64
                             "; raise the broker's LimitNOFILE, and restart it",
                             json_string(json_member(node, "name")), limit, tenants, needed);
    }
    if (!is_read)
        check_report_add(report, "open files", VERDICT_WARNING,
                         "the broker's limit cannot be read: %s", error->message);
}

static void check_bindings(CheckReport *report, const Management *api, Store *store)
{
    g_autoptr(GError) error = NULL;
    ShardBindings *bindings = shard_bindings_read(api, NULL, store, &error);
    int wrong = bindings != NULL ? shard_bindings_count_wrong(bindings) : 0;
    if (bindings == NULL)
        check_report_add(report, "shards", VERDICT_WARNING, "their bindings cannot be read: %s",
                         error->message);
    else if (wrong > 0)
        check_report_add(report, "shards", VERDICT_FAILED,
                         "the events of %d tenants go to another queue than their shard's, so a "
                         "reminder may overtake a cancellation; run `clinicwire init`",
                         wrong);
    shard_bindings_free(bindings);
}

void check_brokers(CheckReport *report, const CentreConfig *config, Store *store)
{
    int last_shard = store != NULL ? store->shards : FIRST_SHARD;
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func(g_free);
    for (int shard = FIRST_SHARD; shard <= last_shard; shard++)
        g_ptr_array_add(shards, shard_queue_name(config, shard));
    check_queues(report, &config->external, shards);

    g_autofree char *endings = topology_endings_queue(config);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, (char *)config->notification_queue);
    g_ptr_array_add(jobs, endings);
    g_ptr_array_add(jobs, (char *)config->task_queues[TASK_PAGE]);
    check_queues(report, &config->internal, jobs);

    g_autoptr(Management) external = check_management(report, config, &config->external);
    if (external != NULL && store != NULL) {
        check_open_files(report, external, g_hash_table_size(store->tenants));
        check_bindings(report, external, store);
    }
    management_free(check_management(report, config, &config->internal));
}
