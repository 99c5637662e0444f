#include "processor/queues/shard_queues.h"

#include <string.h>

#define EVERY_EVENT "appointment.#"

char *shard_queue_name(const CentreConfig *config, int shard)
{
    return shard == FIRST_SHARD ? g_strdup(config->inbound_queue)
                                : g_strdup_printf("%s.%d", config->inbound_queue, shard);
}

int shard_of_queue(const CentreConfig *config, const char *name)
{
    if (!g_str_has_prefix(name, config->inbound_queue))
        return 0;
    const char *suffix = name + strlen(config->inbound_queue);
    guint64 shard = 0;
    if (*suffix == '.')
        g_ascii_string_to_unsigned(suffix + 1, 10, FIRST_SHARD + 1, SHARD_LIMIT, &shard, NULL);
    return *suffix == '\0' ? FIRST_SHARD : (int)shard;
}

char *shard_exchange_name(const CentreConfig *config)
{
    return g_strconcat(config->inbound_queue, ".shards", NULL);
}

char *shard_binding_key(const char *tenant_id)
{
    return g_strconcat("appointment.", tenant_id, ".*", NULL);
}

bool shard_queues_declare_first(Broker *broker, const CentreConfig *config, GError **error)
{
    const char *queue = config->inbound_queue;
    g_autofree char *sorter = shard_exchange_name(config);
    g_autofree char *rest = g_strconcat(queue, ".rest", NULL);
    return broker_declare_queue(broker, queue, true, error) &&
           broker_declare_exchange(broker, rest, "fanout", NULL, error) &&
           broker_bind(broker, queue, rest, "", error) &&
           broker_declare_exchange(broker, sorter, "topic", rest, error) &&
           broker_bind_exchange(broker, sorter, config->appointment_exchange, EVERY_EVENT, error);
}

bool shard_queues_declare(Broker *broker, const CentreConfig *config, int *declared, int count,
                          GError **error)
{
    for (*declared = MAX(*declared, FIRST_SHARD); *declared < count; (*declared)++) {
        g_autofree char *queue = shard_queue_name(config, *declared + 1);
        if (!broker_declare_queue(broker, queue, true, error))
            return false;
    }
    return true;
}

bool shard_queues_drop_direct_binding(Broker *broker, const CentreConfig *config, GError **error)
{
    return broker_unbind(broker, config->inbound_queue, config->appointment_exchange, EVERY_EVENT,
                         error);
}
