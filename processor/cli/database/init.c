
#include "processor/cli/centre.h"
#include "processor/provisioning/broker_load.h"
#include "processor/provisioning/logins.h"
#include "processor/provisioning/policies.h"
#include "processor/provisioning/saved_file.h"
#include "processor/provisioning/vhost_gate.h"
#include "processor/queues/topology.h"
#include "processor/store/access/audit.h"
#include "processor/store/database/conversions.h"
#include "processor/store/database/journal_marks.h"
#include "processor/store/database/saved_queues.h"
#include "processor/store/database/schema.h"
#include "processor/store/sending/references.h"
#include "processor/views/programme/service_list.h"

#include <stdio.h>

static bool prepare_database(Sql *sql, const CentreConfig *config, GError **error)
{
    bool made_key = false;
    if (!schema_lock(sql, error) || !schema_migrate(sql, error) ||
        !vault_create(sql, config->key_file, &made_key, error))
        return false;
    printf("Database: schema %d in %s at %s.\n", schema_version(), config->database->path,
           config->database->label);
    if (made_key)
        printf("Master key: created %s. Back it up apart from the database.\n", config->key_file);
    return true;
}

/* A migration cannot do this, since SQL has no access to the keys. */
static bool hash_plain_references(Store *store, GError **error)
{
    for (bool more = true; more;)
        if (!STORE_TRANSACT(store, error, references_hash_plain, &more))
            return false;
    return true;
}

/* Rights are given only in a vhost that this creates, where they can harm nobody. */
static bool create_vhost_if_missing(const Management *management, GError **error)
{
    const Endpoint *login = management->broker->target.endpoints->pdata[0];
    const char *vhost = management->vhost;
    g_autoptr(Json) found = NULL;
    if (!management_get(management, API_PATH("vhosts", vhost), NULL, &found, error))
        return false;
    if (found != NULL)
        return true;
    const Value all = as_text(".*");
    return management_put(management, API_PATH("vhosts", vhost), json_from_fields(NULL), error) &&
           management_put(
               management, API_PATH("permissions", vhost, login->user),
               json_from_fields(FIELDS({"configure", all}, {"write", all}, {"read", all})), error);
}

static bool check_none_saved(Store *store, bool gives_up, GError **error)
{
    bool are_waiting = false;
    if (!saved_queues_are_waiting(store, &are_waiting, error))
        return false;
    if (!are_waiting || gives_up)
        return !are_waiting || saved_queues_note(store, false, error);
    g_autofree char *path = saved_file_path(store->config);
    return fail(error, ERROR_SETUP,
                "`broker save` has kept the brokers' messages, and %s is not here; put it back, or "
                "run this on the machine that saved. If the brokers were not replaced, or the "
                "messages are lost, add --" WITHOUT_SAVED_FLAG,
                path);
}

/* What was saved goes back before anyone is let in, so that it stays ahead of what is new. */
static bool open_vhosts(const Args *args, Store *store, const Management *external,
                        const Management *internal, GError **error)
{
    return create_vhost_if_missing(external, error) && create_vhost_if_missing(internal, error) &&
           (saved_file_exists(store->config)
                ? broker_load(store, external, internal, error)
                : check_none_saved(store, args_switch(args, WITHOUT_SAVED_FLAG), error)) &&
           vhost_open(external, error) && vhost_open(internal, error);
}

static bool declare(const CentreConfig *config, const Management *management, BrokerGreeting *greet,
                    GError **error)
{
    const BrokerConfig *settings = management->broker;
    const Endpoint *login = settings->target.endpoints->pdata[0];
    g_autoptr(Broker) broker = broker_connect(&settings->target, "clinicwire init", error);
    if (broker != NULL && greet(broker, config, error))
        return true;
    if (error_is(*error, ERROR_DENIED))
        error_advise(error,
                     "check the password in %s_broker_url, and `rabbitmqctl set_permissions -p %s "
                     "%s '.*' '.*' '.*'`",
                     settings->name, management->vhost, login->user);
    if (error_is(*error, ERROR_INVALID))
        error_advise(error, "it exists in another form and was left alone, so give Clinicwire "
                            "another name for it (see --help-settings) or a vhost of its own");
    return false;
}

static bool restore_logins(Store *store, GError **error)
{
    bool is_behind = false;
    if (!journal_marks_show_restore(store, &is_behind, error))
        return false;
    /* The backup's logins would let in a password or a tenant that has since been ended. */
    if (is_behind) {
        puts("Brokers: queues and policies are in place. The database has gone back to a backup,\n"
             "so run `clinicwire restored`, which also puts the tenants' logins in place.");
        return true;
    }
    g_autoptr(Logins) logins = logins_open(store, error);
    if (logins == NULL || !logins_grant_all(logins, error))
        return false;
    printf("Brokers: queues, policies and %u tenants' logins are in place.\n",
           g_hash_table_size(store->tenants));
    return true;
}

static bool init(const Args *args, GError **error)
{
    g_autoptr(CentreConfig) config = centre_config_load(args, error);
    g_autoptr(Management) external =
        config != NULL ? management_new(config, &config->external, error) : NULL;
    g_autoptr(Management) internal =
        external != NULL ? management_new(config, &config->internal, error) : NULL;
    g_autoptr(Sql) sql = internal != NULL ? store_connect_to_create(config, error) : NULL;
    if (sql == NULL || !prepare_database(sql, config, error))
        return false;
    /* Queues come before policies, so that a stranger's queue stops this before one touches it. */
    g_autoptr(Store) store = store_open_for_init(config, error);
    return store != NULL && conversions_run(store, error) && hash_plain_references(store, error) &&
           service_list_waiting(store, centre_say_warning, NULL, error) &&
           open_vhosts(args, store, external, internal, error) &&
           declare(config, external, topology_declare_external, error) &&
           declare(config, internal, topology_declare_internal, error) &&
           declare(config, internal, topology_declare_clinical, error) &&
           policies_set_external(external, store, error) &&
           policies_set_internal(internal, config, error) && restore_logins(store, error) &&
           audit_add(store, "init", NULL, NULL, error);
}

const Command COMMAND_INIT = {
    .name = "init",
    .summary = "Set up or upgrade the database, the master key and the brokers.\n"
               "It is safe to repeat, and rebuilds a blank broker from the database.\n"
               "It also puts back the messages that `broker save` kept.",
    .example = "init --config /etc/clinicwire/clinicwire.ini",
    .flags =
        FLAGS({WITHOUT_SAVED_FLAG, NULL, "Go on although the file from `broker save` is gone"}),
    .run = init,
};
