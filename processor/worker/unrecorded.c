#include "processor/worker/unrecorded.h"

#include "processor/queues/topology.h"
#include "processor/transactions/sending/end_attempts.h"

#define RECORDING_BATCH 200
#define COPYING_RETRY (5 * SECOND)
/* Copies are sealed, since a provider's reference may be made from the patient's number. */
#define SEALED_AS "ending", "an attempt"

void unrecorded_init(Unrecorded *unrecorded, Store *store)
{
    *unrecorded = (Unrecorded){
        .store = store,
        .endings = g_array_new(FALSE, FALSE, sizeof(Ending)),
        .tags = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
    };
}

void unrecorded_clear(Unrecorded *unrecorded)
{
    g_clear_pointer(&unrecorded->endings, g_array_unref);
    g_clear_pointer(&unrecorded->tags, g_array_unref);
}

void unrecorded_add(Unrecorded *unrecorded, const Ending *ending)
{
    g_array_append_vals(unrecorded->endings, ending, 1);
}

bool unrecorded_take_copy(Unrecorded *unrecorded, const Delivery *copy, GError **error)
{
    Ending ending;
    g_autoptr(GBytes) plain = vault_open(&unrecorded->store->vault, SEALED_AS, copy->body, error);
    if (plain == NULL || !ending_parse(plain, &ending, error))
        return false;
    g_array_insert_val(unrecorded->endings, unrecorded->copied, ending);
    unrecorded->copied++;
    g_array_append_val(unrecorded->tags, copy->tag);
    return true;
}

guint unrecorded_count_uncopied(const Unrecorded *unrecorded)
{
    return unrecorded->endings->len - unrecorded->copied;
}

/* On a connection of its own, since a broker that is short of room blocks any that publishes. */
static bool publish_uncopied(const Unrecorded *unrecorded, GError **error)
{
    const Store *store = unrecorded->store;
    g_autoptr(Broker) broker = broker_connect(&store->config->internal.target, "endings", error);
    if (broker == NULL)
        return false;
    g_autofree char *queue = topology_endings_queue(store->config);
    for (guint i = unrecorded->copied; i < unrecorded->endings->len; i++) {
        g_autoptr(GBytes) plain = ending_format(&g_array_index(unrecorded->endings, Ending, i));
        g_autoptr(GBytes) sealed = vault_seal(&store->vault, SEALED_AS, plain);
        if (!broker_publish(broker, "", queue, sealed, 0, error))
            return false;
    }
    return broker_flush(broker, error);
}

static void copy_to_broker(Unrecorded *unrecorded)
{
    guint count = unrecorded_count_uncopied(unrecorded);
    if (count == 0 || instant_monotonic() < unrecorded->copy_at)
        return;
    g_autoptr(GError) error = NULL;
    if (!publish_uncopied(unrecorded, &error)) {
        LOG_WARNING("outcomes.uncopied", {"count", as_int(count)},
                    {"problem", as_text(error->message)});
        unrecorded->copy_at = instant_monotonic() + COPYING_RETRY;
        return;
    }
    LOG_INFO("outcomes.copied", {"count", as_int(count)});
    unrecorded->copied += count;
}

bool unrecorded_record(Unrecorded *unrecorded)
{
    GArray *endings = unrecorded->endings;
    while (endings->len > 0) {
        g_autoptr(GArray) some = g_array_new(FALSE, FALSE, sizeof(Ending));
        g_array_append_vals(some, endings->data, MIN(endings->len, RECORDING_BATCH));
        if (!STORE_TRY(unrecorded->store, end_attempts, some)) {
            copy_to_broker(unrecorded);
            return false;
        }
        g_array_remove_range(endings, 0, some->len);
        unrecorded->copied -= MIN(unrecorded->copied, some->len);
    }
    return true;
}
