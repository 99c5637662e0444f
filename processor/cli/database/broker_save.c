/* Nothing is acknowledged, so the brokers still have every message, however this ends. */

#include "processor/cli/centre.h"
#include "processor/provisioning/queue_peek.h"
#include "processor/provisioning/saved_file.h"
#include "processor/provisioning/vhost_gate.h"
#include "processor/queues/shard_queues.h"
#include "processor/queues/topology.h"
#include "processor/store/access/audit.h"
#include "processor/store/database/saved_queues.h"
#include "processor/store/database/schema.h"
#include "processor/store/tenant/catalogue.h"

#include <inttypes.h>
#include <stdio.h>

#define PURPOSE "clinicwire broker save"

typedef struct {
    const Store *store;
    SavedFile *file;
    const char *broker_name;
    int64_t count;
} Saving;

static GHashTable *name_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static GHashTable *external_queues(const Store *store)
{
    const CentreConfig *config = store->config;
    GHashTable *names = name_set_new();
    g_autoptr(GPtrArray) tenants = catalogue_all_ids(store);
    for (int shard = FIRST_SHARD; shard <= SHARD_LIMIT; shard++)
        g_hash_table_add(names, shard_queue_name(config, shard));
    for (guint i = 0; i < tenants->len; i++)
        g_hash_table_add(names, topology_commands_queue(config, tenants->pdata[i]));
    g_hash_table_add(names, g_strdup(config->clinical_queue));
    g_hash_table_add(names, topology_dead_queue(config->inbound_queue));
    g_hash_table_add(names, topology_dead_commands_queue(config));
    return names;
}

static GHashTable *internal_queues(const CentreConfig *config)
{
    GHashTable *names = name_set_new();
    const char *const named[] = {config->notification_queue, config->notification_dlq,
                                 config->cancellation_queue, config->journal_queue,
                                 config->paging_dlq};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        g_hash_table_add(names, g_strdup(named[i]));
    for (TaskKind kind = 0; kind < TASK_KIND_COUNT; kind++)
        g_hash_table_add(names, g_strdup(config->task_queues[kind]));
    g_hash_table_add(names, topology_generation_queue(config));
    g_hash_table_add(names, topology_endings_queue(config));
    return names;
}

static bool save_message(void *context, const Delivery *delivery, GError **error)
{
    Saving *saving = context;
    const SavedMessage message = {(char *)saving->broker_name, delivery->queue,
                                  delivery->routing_key, delivery->body};
    progress_show("Messages saved", ++saving->count, 0);
    return saved_file_add(saving->file, &message, error);
}

/* Lists the queues among `names` that the broker has. */
static GPtrArray *list_existing(const Management *management, GHashTable *names, GError **error)
{
    g_autoptr(Json) queues = NULL;
    if (!management_get(management, API_PATH("queues", management->vhost),
                        "columns=name&disable_stats=true", &queues, error))
        return NULL;
    GPtrArray *existing = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_length(queues); i++) {
        const char *name = json_string(json_member(json_item(queues, i), "name"));
        if (name != NULL && g_hash_table_contains(names, name))
            g_ptr_array_add(existing, g_strdup(name));
    }
    return existing;
}

static bool save_external(Saving *saving, const Management *management, GError **error)
{
    g_autoptr(GHashTable) names = external_queues(saving->store);
    g_autoptr(Broker) broker = vhost_connect_alone(management, PURPOSE, error);
    g_autoptr(GPtrArray) queues = broker != NULL ? list_existing(management, names, error) : NULL;
    saving->broker_name = management->broker->name;
    for (guint i = 0; queues != NULL && i < queues->len; i++)
        if (!queue_peek_in_order(broker, saving->store->config, queues->pdata[i], save_message,
                                 saving, error))
            return false;
    return queues != NULL;
}

/* A message that expires may move to a queue that has been read, so this ends on an empty round. */
static bool save_internal(Saving *saving, const Management *management, GError **error)
{
    g_autoptr(GHashTable) names = internal_queues(saving->store->config);
    g_autoptr(Broker) broker = vhost_connect_alone(management, PURPOSE, error);
    g_autoptr(GPtrArray) queues = broker != NULL ? list_existing(management, names, error) : NULL;
    saving->broker_name = management->broker->name;
    for (int64_t before = -1; queues != NULL && before < saving->count;) {
        before = saving->count;
        for (guint i = 0; i < queues->len; i++)
            if (!queue_peek_repeatably(broker, queues->pdata[i], save_message, saving, error))
                return false;
    }
    return queues != NULL;
}

/* The external one is last. If the two share a vhost, sites can get in as each is opened. */
static bool save_both(const Store *store, const Management *external, const Management *internal,
                      int64_t *count, GError **error)
{
    g_autoptr(SavedFile) file = saved_file_create(store, error);
    Saving saving = {.store = store, .file = file};
    bool saved = file != NULL && save_internal(&saving, internal, error) &&
                 save_external(&saving, external, error) && saved_file_finish(file, error);
    progress_end();
    *count = saving.count;
    return saved;
}

static bool confirm_saved(Store *store, GError **error)
{
    return saved_file_read(store, NULL, NULL, error) && saved_queues_note(store, true, error);
}

/* A broker that is open may be the new one, and the file the only copy of the old one's. */
static bool check_saved_already(Store *store, const Management *external,
                                const Management *internal, const char *path, GError **error)
{
    bool external_closed = false;
    bool internal_closed = false;
    if (!vhost_is_closed(external, &external_closed, error) ||
        !vhost_is_closed(internal, &internal_closed, error))
        return false;
    if (!external_closed || !internal_closed)
        return fail(error, ERROR_INVALID,
                    "%s has messages that were saved earlier; run `clinicwire init` to put them "
                    "back, and then this again",
                    path);
    if (!confirm_saved(store, error))
        return false;
    printf("The messages are in %s already, and the brokers are still closed.\n", path);
    return true;
}

static bool save(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    const CentreConfig *config = centre->config;
    g_autoptr(Management) external = management_new(config, &config->external, error);
    g_autoptr(Management) internal =
        external != NULL ? management_new(config, &config->internal, error) : NULL;
    /* The lock keeps out `init`, and a second save. */
    if (internal == NULL || !schema_lock(centre->store->sql, error))
        return false;
    g_autofree char *path = saved_file_path(config);
    if (saved_file_exists(config))
        return check_saved_already(centre->store, external, internal, path, error);

    int64_t count = 0;
    if (!save_both(centre->store, external, internal, &count, error) ||
        !confirm_saved(centre->store, error)) {
        if (!saved_file_exists(config) && vhost_open(external, NULL) && vhost_open(internal, NULL))
            return false;
        return fail_advising(error, "a broker may stay closed until `clinicwire init` is run");
    }
    printf(
        "Saved %" PRId64 " messages in %s, sealed.\n"
        "The brokers are now closed, and sites keep what they have to send.\n"
        "Upgrade or replace the brokers. `clinicwire init` then puts the messages back and lets\n"
        "the sites in. To call it off, run that now.\n",
        count, path);
    return audit_add(centre->store, "broker save", NULL, NULL, error);
}

const Command COMMAND_BROKER_SAVE = {
    .name = "broker save",
    .summary = "Close the brokers and save their messages, before replacing one.\n"
               "Stop every role first. The file is beside the master key. The next `init` on this\n"
               "machine puts the messages back, on the same brokers or blank ones, and opens them.",
    .example = "broker save",
    .run = save,
};
