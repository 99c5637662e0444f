#include "processor/queues/topology.h"

#include "processor/queues/shard_queues.h"

char *topology_dead_queue(const char *queue)
{
    return g_strconcat(queue, ".dead", NULL);
}

char *topology_commands_queue(const CentreConfig *config, const char *tenant_id)
{
    return g_strconcat(config->commands_prefix, tenant_id, NULL);
}

char *topology_dead_commands_queue(const CentreConfig *config)
{
    return g_strconcat(config->commands_prefix, "all.dead", NULL);
}

char *topology_generation_queue(const CentreConfig *config)
{
    return g_strconcat(config->journal_queue, ".generation", NULL);
}

char *topology_endings_queue(const CentreConfig *config)
{
    return g_strconcat(config->notification_queue, ".endings", NULL);
}

bool topology_declare_external(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    const char *exchange = config->appointment_exchange;
    g_autofree char *dead = topology_dead_queue(config->inbound_queue);
    g_autofree char *dead_commands = topology_dead_commands_queue(config);
    /* Dead events go through a fanout, since that keeps the routing key, which names the tenant. */
    return broker_declare_exchange(broker, exchange, "topic", NULL, error) &&
           shard_queues_declare_first(broker, config, error) &&
           broker_declare_queue(broker, config->clinical_queue, false, error) &&
           broker_bind(broker, config->clinical_queue, exchange, "clinical.#", error) &&
           broker_declare_exchange(broker, dead, "fanout", NULL, error) &&
           broker_declare_queue(broker, dead, false, error) &&
           broker_bind(broker, dead, dead, "", error) &&
           broker_declare_queue(broker, dead_commands, false, error);
}

bool topology_declare_internal(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    g_autofree char *marks = topology_generation_queue(config);
    g_autofree char *endings = topology_endings_queue(config);
    return broker_declare_queue(broker, config->notification_queue, false, error) &&
           broker_declare_queue(broker, endings, false, error) &&
           broker_declare_queue(broker, config->notification_dlq, false, error) &&
           broker_declare_queue(broker, config->cancellation_queue, false, error) &&
           broker_declare_queue(broker, config->journal_queue, false, error) &&
           broker_declare_queue(broker, marks, false, error);
}

bool topology_declare_clinical(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    if (!broker_declare_exchange(broker, config->clinical_exchange, "direct", NULL, error))
        return false;
    for (TaskKind kind = 0; kind < TASK_KIND_COUNT; kind++) {
        const char *queue = config->task_queues[kind];
        if (!broker_declare_queue(broker, queue, false, error) ||
            !broker_bind(broker, queue, config->clinical_exchange, clinical_task_routing_key(kind),
                         error))
            return false;
    }
    return broker_declare_queue(broker, config->paging_dlq, false, error) &&
           broker_declare_queue(broker, config->notification_dlq, false, error);
}

BrokerLink topology_link(const CentreConfig *config, const BrokerConfig *broker, const char *role,
                         BrokerGreeting *greet)
{
    const char *name = broker == &config->external ? "external_broker" : "internal_broker";
    return (BrokerLink){
        .target = &broker->target,
        .purpose = role,
        .greet = greet,
        .context = config,
        .dependency = dependency_new(name, role, CENTRE_RECONNECT_LIMIT),
    };
}
