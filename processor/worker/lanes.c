#include "processor/worker/lanes.h"

static void free_tickets(void *queue)
{
    g_queue_free_full(queue, g_free);
}

static void lane_free(void *data)
{
    Lane *lane = data;
    g_queue_clear(&lane->turns);
    g_hash_table_unref(lane->queues);
    g_free(lane);
}

void lanes_init(Lanes *lanes)
{
    lanes->by_provider = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, lane_free);
    lanes->held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void lanes_clear(Lanes *lanes)
{
    g_hash_table_unref(lanes->by_provider);
    g_hash_table_unref(lanes->held);
}

Lane *lanes_get(Lanes *lanes, const char *provider)
{
    Lane *lane = g_hash_table_lookup(lanes->by_provider, provider);
    if (lane != NULL)
        return lane;
    lane = g_new0(Lane, 1);
    lane->provider = g_intern_string(provider);
    lane->claim_limit = G_MAXINT;
    lane->queues = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_tickets);
    g_hash_table_insert(lanes->by_provider, (char *)lane->provider, lane);
    return lane;
}

void lanes_put(Lanes *lanes, const char *provider, Ticket *ticket, bool to_front)
{
    Lane *lane = lanes_get(lanes, provider);
    GQueue *queue = g_hash_table_lookup(lane->queues, ticket->job.tenant_id);
    if (queue == NULL) {
        queue = g_queue_new();
        g_hash_table_insert(lane->queues, g_strdup(ticket->job.tenant_id), queue);
    }
    if (g_queue_is_empty(queue))
        g_queue_push_tail(&lane->turns, queue);
    g_queue_push_nth(queue, ticket, to_front ? 0 : -1);
    g_hash_table_add(lanes->held, g_strdup(ticket->job.message_id.text));
}

Ticket *lanes_take(Lanes *lanes, Lane *lane)
{
    GQueue *queue = g_queue_pop_head(&lane->turns);
    if (queue == NULL)
        return NULL;
    Ticket *ticket = g_queue_pop_head(queue);
    if (!g_queue_is_empty(queue))
        g_queue_push_tail(&lane->turns, queue);
    g_hash_table_remove(lanes->held, ticket->job.message_id.text);
    return ticket;
}

bool lanes_hold_message(const Lanes *lanes, const Id *message_id)
{
    return g_hash_table_contains(lanes->held, message_id->text);
}

GHashTable *lanes_count_in_flight(const Lanes *lanes)
{
    GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    void *name = NULL;
    void *lane = NULL;
    g_hash_table_iter_init(&each, lanes->by_provider);
    while (g_hash_table_iter_next(&each, &name, &lane))
        g_hash_table_insert(counts, name, GINT_TO_POINTER(((Lane *)lane)->in_flight));
    return counts;
}

void lanes_drop_tickets(Lanes *lanes)
{
    GHashTableIter each;
    void *value = NULL;
    g_hash_table_iter_init(&each, lanes->by_provider);
    while (g_hash_table_iter_next(&each, NULL, &value)) {
        Lane *lane = value;
        g_queue_clear(&lane->turns);
        g_hash_table_remove_all(lane->queues);
    }
    g_hash_table_remove_all(lanes->held);
}
