#include "processor/provisioning/broker_load.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/provisioning/policies.h"
#include "processor/provisioning/queue_peek.h"
#include "processor/provisioning/saved_file.h"
#include "processor/provisioning/vhost_gate.h"
#include "processor/queues/shard_queues.h"
#include "processor/queues/topology.h"
#include "processor/store/database/saved_queues.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    int64_t saved;
    int64_t handled;
    int64_t published;
} Counts;

/* Of one broker. */
typedef struct {
    const Store *store;
    const Management *management;
    Counts *counts;
    Broker *broker;
    GHashTable *entrances; /* by queue: the exchange that leads only to it */
    GHashTable *present;   /* by fingerprint: how many such messages the broker had */
} Loading;

typedef bool SavedVisitor(Loading *loading, const SavedMessage *message, GError **error);

static Loading loading_init(const Store *store, const Management *management, Counts *counts)
{
    return (Loading){
        .store = store,
        .management = management,
        .counts = counts,
        .entrances = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

static void loading_clear(Loading *loading)
{
    g_hash_table_unref(loading->entrances);
    g_hash_table_unref(loading->present);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loading, loading_clear)

typedef struct {
    Loading *loading;
    SavedVisitor *visit;
} Pass;

static bool visit_if_own(void *context, const SavedMessage *message, GError **error)
{
    const Pass *pass = context;
    return !text_equal(message->broker, pass->loading->management->broker->name) ||
           pass->visit(pass->loading, message, error);
}

/* Visits the saved messages of this broker. */
static bool each_saved(Loading *loading, SavedVisitor *visit, GError **error)
{
    return saved_file_read(loading->store, visit_if_own, &(Pass){loading, visit}, error);
}

static bool note_saved(Loading *loading, const SavedMessage *message, GError **error G_GNUC_UNUSED)
{
    g_hash_table_replace(loading->entrances, g_strdup(message->queue),
                         g_strconcat(message->queue, ".loading", NULL));
    progress_show("Checking saved messages", ++loading->counts->saved, 0);
    return true;
}

static char *fingerprint(const char *queue, const char *routing_key, GBytes *body)
{
    Digest digest = crypto_hash(g_bytes_get_data(body, NULL), g_bytes_get_size(body));
    g_autofree char *whole = g_strjoin("\n", digest_id(digest).text, queue, routing_key, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
}

static unsigned count_present(const Loading *loading, const char *fingerprint)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(loading->present, fingerprint));
}

static bool note_present(void *context, const Delivery *delivery, GError **error G_GNUC_UNUSED)
{
    Loading *loading = context;
    char *print = fingerprint(delivery->queue, delivery->routing_key, delivery->body);
    g_hash_table_replace(loading->present, print,
                         GUINT_TO_POINTER(count_present(loading, print) + 1));
    progress_show("Messages on the broker", g_hash_table_size(loading->present), 0);
    return true;
}

static bool is_external(const Loading *loading)
{
    return loading->management->broker == &loading->store->config->external;
}

static bool note_queue(Loading *loading, const char *queue, GError **error)
{
    if (is_external(loading))
        return queue_peek_in_order(loading->broker, loading->store->config, queue, note_present,
                                   loading, error);
    return queue_peek_repeatably(loading->broker, queue, note_present, loading, error);
}

/* A fanout reaches one queue whatever the routing key, which must stay as it names the tenant. */
static bool prepare_queues(Loading *loading, GError **error)
{
    const CentreConfig *config = loading->store->config;
    Broker *broker = loading->broker;
    GHashTableIter each;
    void *queue = NULL;
    void *exchange = NULL;
    g_hash_table_iter_init(&each, loading->entrances);
    while (g_hash_table_iter_next(&each, &queue, &exchange))
        if (!broker_declare_queue(broker, queue, shard_of_queue(config, queue) != 0, error) ||
            !broker_declare_exchange(broker, exchange, "fanout", NULL, error) ||
            !broker_bind(broker, queue, exchange, "", error) || !note_queue(loading, queue, error))
            return false;
    return true;
}

static bool remove_entrances(const Loading *loading, GError **error)
{
    const Management *api = loading->management;
    GHashTableIter each;
    void *exchange = NULL;
    g_hash_table_iter_init(&each, loading->entrances);
    while (g_hash_table_iter_next(&each, NULL, &exchange))
        if (!management_delete(api, API_PATH("exchanges", api->vhost, exchange), NULL, error))
            return false;
    return true;
}

static bool publish_if_missing(Loading *loading, const SavedMessage *message, GError **error)
{
    Counts *counts = loading->counts;
    progress_show("Saved messages", ++counts->handled, counts->saved);
    g_autofree char *print = fingerprint(message->queue, message->routing_key, message->body);
    unsigned present = count_present(loading, print);
    if (present > 0) {
        g_hash_table_replace(loading->present, g_steal_pointer(&print),
                             GUINT_TO_POINTER(present - 1));
        return true;
    }
    counts->published++;
    return broker_publish(loading->broker, g_hash_table_lookup(loading->entrances, message->queue),
                          message->routing_key, message->body, 0, error);
}

/* Policies come first, since RabbitMQ 4 would otherwise drop a message at its 20th delivery. */
static bool declare_with_policies(const Loading *loading, GError **error)
{
    const CentreConfig *config = loading->store->config;
    if (is_external(loading))
        return topology_declare_external(loading->broker, config, error) &&
               policies_set_external(loading->management, loading->store, error);
    return topology_declare_internal(loading->broker, config, error) &&
           topology_declare_clinical(loading->broker, config, error) &&
           policies_set_internal(loading->management, config, error);
}

static bool load(Loading *loading, GError **error)
{
    loading->broker = vhost_connect_alone(loading->management, "clinicwire init", error);
    bool loaded = loading->broker != NULL && declare_with_policies(loading, error) &&
                  prepare_queues(loading, error) &&
                  each_saved(loading, publish_if_missing, error) &&
                  broker_flush(loading->broker, error) && remove_entrances(loading, error);
    g_clear_pointer(&loading->broker, broker_free);
    return loaded;
}

bool broker_load(Store *store, const Management *external, const Management *internal,
                 GError **error)
{
    Counts counts = {0};
    g_auto(Loading) to_internal = loading_init(store, internal, &counts);
    g_auto(Loading) to_external = loading_init(store, external, &counts);
    /* The whole file is read first, so damage is found before anything is published. */
    bool loaded = each_saved(&to_internal, note_saved, error) &&
                  each_saved(&to_external, note_saved, error) && load(&to_internal, error) &&
                  load(&to_external, error) && saved_queues_note(store, false, error) &&
                  saved_file_remove(store->config, error);
    progress_end();
    if (loaded)
        printf("Saved messages: %" PRId64 " put back, and %" PRId64 " were there already.\n",
               counts.published, counts.saved - counts.published);
    return loaded;
}
