#include "processor/provisioning/policies.h"

#include "processor/queues/topology.h"
#include "processor/store/tenant/catalogue.h"

#include <string.h>

/* Each lost connection spends a delivery, so this is far above what outages alone can reach. */
#define DELIVERY_LIMIT 100
/* Dead queues have nowhere further to go. RabbitMQ 3.10 has no word for "no limit". */
#define DEAD_DELIVERY_LIMIT 1000000
/* For dead jobs and commands only, of which the database has the record. */
#define DEAD_LIFETIME (30 * DAY)
/* Only one policy applies to a queue, and a catch-all must not be that one. */
#define PRIORITY 100

static Json *dead_lettering(int64_t delivery_limit, const char *exchange, const char *queue)
{
    Json *definition = json_from_fields(FIELDS({"delivery-limit", as_int(delivery_limit)},
                                               {"dead-letter-exchange", as_text(exchange)}));
    json_put_present(definition, "dead-letter-routing-key", as_text(queue));
    return definition;
}

static Json *live_queue(const char *dead_exchange, const char *dead_queue)
{
    Json *definition = dead_lettering(DELIVERY_LIMIT, dead_exchange, dead_queue);
    /* Without this overflow setting, the broker quietly falls back to at-most-once. */
    json_put(definition, "dead-letter-strategy", as_text("at-least-once"));
    json_put(definition, "overflow", as_text("reject-publish"));
    return definition;
}

/* The broker drops what expires here, as it does anything that dead-letters to its own queue. */
static Json *expiring_queue(const char *queue, Duration lifetime)
{
    Json *definition = dead_lettering(DEAD_DELIVERY_LIMIT, "", queue);
    json_put(definition, "message-ttl", as_int(lifetime / MILLISECOND));
    return definition;
}

static char *policy_name(const char *queue)
{
    return g_strconcat("clinicwire-", queue, NULL);
}

static char *pattern_for(const char *literal, const char *tail)
{
    g_autofree char *escaped = g_regex_escape_string(literal, -1);
    return g_strconcat("^", escaped, tail, "$", NULL);
}

static bool set_policy(const Management *management, const char *queue, const char *pattern_tail,
                       Json *definition, GError **error)
{
    g_autofree char *name = policy_name(queue);
    g_autofree char *pattern = pattern_for(queue, pattern_tail);
    Json *policy =
        json_from_fields(FIELDS({"pattern", as_text(pattern)}, {"apply-to", as_text("queues")},
                                {"priority", as_int(PRIORITY)}));
    json_put_child(policy, "definition", definition);
    return management_put(management, API_PATH("policies", management->vhost, name), policy, error);
}

static bool check_commands_prefix(const Management *management, const Store *store, GError **error)
{
    const char *prefix = store->config->commands_prefix;
    g_autofree char *name = policy_name(prefix);
    g_autoptr(Json) policy = NULL;
    g_autoptr(Json) queues = NULL;
    if (!management_get(management, API_PATH("policies", management->vhost, name), NULL, &policy,
                        error))
        return false;
    if (policy == NULL && !management_get(management, API_PATH("queues", management->vhost),
                                          "columns=name&disable_stats=true", &queues, error))
        return false;
    for (size_t i = 0; i < json_length(queues); i++) {
        const char *queue = json_string(json_member(json_item(queues, i), "name"));
        const char *id = g_str_has_prefix(queue, prefix) ? queue + strlen(prefix) : "";
        if (tenant_id_check(id, NULL) && catalogue_any_tenant(store, id, NULL) == NULL)
            return fail(error, ERROR_SETUP,
                        "the queue %s is not Clinicwire's, and has the name of a tenant's; set "
                        "commands_prefix to another prefix, or use a vhost of its own",
                        queue);
    }
    return true;
}

bool policies_set_external(const Management *management, const Store *store, GError **error)
{
    const CentreConfig *config = store->config;
    g_autofree char *dead = topology_dead_queue(config->inbound_queue);
    g_autofree char *dead_commands = topology_dead_commands_queue(config);
    return check_commands_prefix(management, store, error) &&
           set_policy(management, config->inbound_queue, "(\\.[0-9]+)?", live_queue(dead, NULL),
                      error) &&
           set_policy(management, config->clinical_queue, "", live_queue(dead, NULL), error) &&
           set_policy(management, dead, "", dead_lettering(DEAD_DELIVERY_LIMIT, dead, NULL),
                      error) &&
           set_policy(management, config->commands_prefix, "[a-z0-9][a-z0-9_-]*",
                      live_queue("", dead_commands), error) &&
           set_policy(management, dead_commands, "", expiring_queue(dead_commands, DEAD_LIFETIME),
                      error);
}

/* The TTL is a policy, and no argument of the queue, so it can change with messages inside. */
static bool set_clinical(const Management *management, const CentreConfig *config, GError **error)
{
    for (TaskKind kind = 0; kind < TASK_KIND_COUNT; kind++) {
        const char *dead = kind == TASK_PAGE ? config->paging_dlq : config->notification_dlq;
        if (!set_policy(management, config->task_queues[kind], "", live_queue("", dead), error))
            return false;
    }
    Json *waiting = live_queue(config->clinical_exchange, clinical_task_routing_key(TASK_ESCALATE));
    json_put(waiting, "message-ttl", as_int(config->escalation_delay / MILLISECOND));
    return set_policy(management, config->paging_dlq, "", waiting, error);
}

bool policies_set_internal(const Management *management, const CentreConfig *config, GError **error)
{
    const char *dlq = config->notification_dlq;
    const char *journal = config->journal_queue;
    g_autofree char *marks = topology_generation_queue(config);
    g_autofree char *endings = topology_endings_queue(config);
    return set_policy(management, config->notification_queue, "", live_queue("", dlq), error) &&
           set_policy(management, endings, "", live_queue("", dlq), error) &&
           set_policy(management, config->cancellation_queue, "", live_queue("", dlq), error) &&
           set_policy(management, dlq, "", expiring_queue(dlq, DEAD_LIFETIME), error) &&
           set_policy(management, journal, "", expiring_queue(journal, config->journal_retention),
                      error) &&
           set_policy(management, marks, "", dead_lettering(DEAD_DELIVERY_LIMIT, "", marks),
                      error) &&
           set_clinical(management, config, error);
}
