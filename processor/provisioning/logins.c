#include "processor/provisioning/logins.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/provisioning/agent_file.h"
#include "processor/provisioning/management.h"
#include "processor/provisioning/shard_bindings.h"
#include "processor/queues/topology.h"
#include "processor/store/tenant/catalogue.h"

/* An agent needs two. A bad link leaves some half open, and a plugin may keep a pool. */
#define CONNECTION_LIMIT 100

struct Logins {
    Store *store;
    Management *management;
    Broker *broker;          /* once it is needed */
    ShardBindings *bindings; /* likewise */
    char *tag;               /* marks a user as this centre's */
};

Logins *logins_open(Store *store, GError **error)
{
    g_autoptr(Logins) logins = g_new0(Logins, 1);
    logins->store = store;
    logins->tag = g_strconcat("clinicwire-", store->centre_id.text, NULL);
    logins->management = management_new(store->config, &store->config->external, error);
    return logins->management != NULL ? g_steal_pointer(&logins) : NULL;
}

void logins_free(Logins *logins)
{
    if (logins == NULL)
        return;
    management_free(logins->management);
    shard_bindings_free(logins->bindings);
    broker_free(logins->broker);
    g_free(logins->tag);
    g_free(logins);
}

static bool is_strangers(const Logins *logins, const char *name, bool *strangers, GError **error)
{
    g_autoptr(Json) user = NULL;
    if (!management_get(logins->management, API_PATH("users", name), NULL, &user, error))
        return false;
    const Json *tags = json_member(user, "tags");
    *strangers = user != NULL;
    for (size_t i = 0; i < json_length(tags); i++)
        if (text_equal(json_string(json_item(tags, i)), logins->tag))
            *strangers = false;
    return true;
}

bool logins_check_free(const Logins *logins, const char *tenant_id, GError **error)
{
    bool strangers = false;
    if (!is_strangers(logins, tenant_id, &strangers, error))
        return false;
    return !strangers ||
           fail(error, ERROR_INVALID,
                "the broker has a user %s that this centre did not create; choose another id, or "
                "if nothing uses it, `rabbitmqctl delete_user %s`",
                tenant_id, tenant_id);
}

static bool reach_broker(Logins *logins, GError **error)
{
    const BrokerTarget *target = &logins->store->config->external.target;
    if (logins->broker == NULL)
        logins->broker = broker_connect(target, "clinicwire tenant", error);
    if (logins->broker != NULL && logins->bindings == NULL)
        logins->bindings =
            shard_bindings_read(logins->management, logins->broker, logins->store, error);
    return logins->bindings != NULL;
}

static char *exactly(const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    return g_strconcat("^", escaped, "$", NULL);
}

bool logins_grant(Logins *logins, const char *tenant_id, const char *password, GError **error)
{
    const CentreConfig *config = logins->store->config;
    const Management *api = logins->management;
    g_autofree char *queue = topology_commands_queue(config, tenant_id);
    g_autofree char *own_keys =
        g_strdup_printf("^(appointment|clinical)\\.%s\\.[A-Za-z_]+$", tenant_id);
    g_autofree char *may_write = exactly(config->appointment_exchange);
    g_autofree char *may_read = exactly(queue);
    /* A user with no topic permission may use any key, so that comes before the right to write. */
    return logins_check_free(logins, tenant_id, error) && reach_broker(logins, error) &&
           broker_declare_queue(logins->broker, queue, false, error) &&
           shard_bindings_set(logins->bindings, tenant_id, error) &&
           management_put(api, API_PATH("users", tenant_id),
                          json_from_fields(FIELDS({"password", as_text(password)},
                                                  {"tags", as_text(logins->tag)})),
                          error) &&
           management_put(
               api, API_PATH("topic-permissions", api->vhost, tenant_id),
               json_from_fields(FIELDS({"exchange", as_text(config->appointment_exchange)},
                                       {"write", as_text(own_keys)}, {"read", as_text("^$")})),
               error) &&
           management_put(
               api, API_PATH("permissions", api->vhost, tenant_id),
               json_from_fields(FIELDS({"configure", as_text("^$")}, {"write", as_text(may_write)},
                                       {"read", as_text(may_read)})),
               error) &&
           management_put(api, API_PATH("user-limits", tenant_id, "max-connections"),
                          json_from_fields(FIELDS({"value", as_int(CONNECTION_LIMIT)})), error);
}

bool logins_grant_all(Logins *logins, GError **error)
{
    g_autoptr(GPtrArray) ids = catalogue_all_ids(logins->store);
    if (!reach_broker(logins, error))
        return false;
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_any_tenant(logins->store, ids->pdata[i], NULL);
        progress_show("Tenants' logins", i, ids->len);
        /* A tenant that is set aside needs its login too, so its events wait at the centre. */
        bool done = tenant->credentials.password != NULL && !tenant->removing
                        ? logins_grant(logins, tenant->id, tenant->credentials.password, error)
                        : shard_bindings_set(logins->bindings, ids->pdata[i], error);
        if (!done)
            return false;
    }
    progress_end();
    return shard_bindings_finish(logins->bindings, error);
}

bool logins_revoke(const Logins *logins, const char *tenant_id, GError **error)
{
    bool strangers = false;
    if (!is_strangers(logins, tenant_id, &strangers, error))
        return false;
    return strangers ||
           management_delete(logins->management, API_PATH("users", tenant_id), NULL, error);
}

bool logins_empty_commands(const Logins *logins, const char *tenant_id, GError **error)
{
    const Management *api = logins->management;
    g_autofree char *queue = topology_commands_queue(logins->store->config, tenant_id);
    return management_delete(api, API_PATH("queues", api->vhost, queue, "contents"), NULL, error);
}

bool logins_provision(Logins *logins, const Tenant *tenant, const char *config_path, GError **error)
{
    if (logins_grant(logins, tenant->id, tenant->credentials.password, error) &&
        agent_file_write(logins->store->config, tenant, config_path, error) &&
        catalogue_mark_provisioned(logins->store, tenant->id, error))
        return true;
    return fail_advising(error, "then run the same command again, to finish adding %s", tenant->id);
}
