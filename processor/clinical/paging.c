/*
 * Consumes the paging and escalation queues. A paging message is held, with any number of others,
 * until its alert is acknowledged, or until its timeout sends it to the dead-letter queue.
 */
#include "common/base/stop.h"
#include "common/base/text.h"
#include "processor/clinical/clinical.h"
#include "processor/queues/topology.h"
#include "processor/store/clinical/alerts.h"
#include "processor/transactions/clinical/page_staff.h"

#define POLL_INTERVAL (2 * SECOND)
#define TICK (50 * MILLISECOND)
#define MOST_PAGES_AT_ONCE 200
#define RECORDING_PATIENCE (10 * SECOND)

typedef struct {
    const CentreConfig *config;
    Store *store;
    BrokerLink link;
    GHashTable *held; /* alerts' ids to delivery tags */
    Instant poll_at;
    GThreadPool *senders;
    GAsyncQueue *sent; /* Pages whose outcome is not recorded yet */
} Paging;

static bool greet(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    int prefetch = (int)config->paging_prefetch;
    return topology_declare_clinical(broker, config, error) &&
           broker_consume(broker, config->task_queues[TASK_PAGE], prefetch, error) &&
           broker_consume(broker, config->task_queues[TASK_ESCALATE], prefetch, error);
}

static void send_page(void *page, void *sent)
{
    page_send(page);
    g_async_queue_push(sent, page);
}

/* True if none is left. */
static bool record_outcomes(Paging *paging)
{
    Page *page = NULL;
    while ((page = g_async_queue_try_pop(paging->sent)) != NULL) {
        if (!STORE_TRY(paging->store, page_staff_end, page)) {
            g_async_queue_push_front(paging->sent, page);
            return false;
        }
        page_free(page);
    }
    return true;
}

/* One that the database fails for is let go, since its task has it published again. */
static bool take_delivery(Paging *paging, const Delivery *delivery, GError **error)
{
    Broker *broker = paging->link.broker;
    bool is_page = text_equal(delivery->queue, paging->config->task_queues[TASK_PAGE]);
    ClinicalTask task;
    Page *page = NULL;
    if (!clinical_task_parse(delivery->body, is_page ? TASK_PAGE : TASK_ESCALATE, &task, NULL))
        return broker_reject(broker, delivery->tag, error);

    bool begun = STORE_TRY(paging->store, page_staff_begin, &task, &page);
    if (begun && page != NULL)
        g_thread_pool_push(paging->senders, page, NULL);
    else
        page_free(page);

    Id id = clinical_task_row_id(&task);
    if (!begun || !is_page || g_hash_table_contains(paging->held, id.text))
        return broker_ack(broker, delivery->tag, error);
    g_hash_table_insert(paging->held, g_strdup(id.text),
                        g_memdup2(&delivery->tag, sizeof delivery->tag));
    return true;
}

static bool read_held(Store *store, const GPtrArray *ids, GHashTable **alerts, GError **error)
{
    g_clear_pointer(alerts, g_hash_table_unref);
    *alerts = alerts_read(store, ids, error);
    return *alerts != NULL;
}

static bool poll_held(Paging *paging, GError **error)
{
    Instant now = instant_now();
    if (g_hash_table_size(paging->held) == 0 || instant_monotonic() < paging->poll_at)
        return true;
    g_autoptr(GPtrArray) ids = text_sorted_keys(paging->held);
    g_autoptr(GHashTable) alerts = NULL;
    bool was_read = STORE_TRY(paging->store, read_held, ids, &alerts);

    Duration wait = POLL_INTERVAL;
    for (guint i = 0; was_read && i < ids->len; i++) {
        const Alert *alert = g_hash_table_lookup(alerts, ids->pdata[i]);
        PagingAction action = alert != NULL ? alert_paging_action(alert, now) : PAGING_FINISH;
        if (action == PAGING_KEEP) {
            wait = alert->timeout_at > now ? MIN(wait, alert->timeout_at - now) : wait;
            continue;
        }
        uint64_t tag = *(uint64_t *)g_hash_table_lookup(paging->held, ids->pdata[i]);
        g_hash_table_remove(paging->held, ids->pdata[i]);
        if (!(action == PAGING_FINISH ? broker_ack : broker_reject)(paging->link.broker, tag,
                                                                    error))
            return false;
    }
    paging->poll_at = instant_monotonic() + wait;
    return true;
}

static bool take_turn(Paging *paging, GError **error)
{
    if (paging->link.broker == NULL)
        g_hash_table_remove_all(paging->held);
    while (record_outcomes(paging) && store_is_up(paging->store) &&
           broker_link_connect(&paging->link)) {
        g_autoptr(Delivery) delivery = stop_requested() ? NULL : broker_take(paging->link.broker);
        if (delivery == NULL)
            return poll_held(paging, error);
        if (!take_delivery(paging, delivery, error))
            return false;
    }
    return true;
}

void *paging_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "paging");
    g_autoptr(GHashTable) held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GAsyncQueue) sent = g_async_queue_new_full((GDestroyNotify)page_free);
    Paging paging = {
        .config = config,
        .store = store,
        .link = topology_link(config, &config->internal, "paging", greet),
        .held = held,
        .senders = g_thread_pool_new(send_page, sent, MOST_PAGES_AT_ONCE, FALSE, NULL),
        .sent = sent,
    };
    page_staff_init();
    while (!stop_requested()) {
        g_autoptr(GError) error = NULL;
        if (!take_turn(&paging, &error))
            broker_link_fail(&paging.link, error);
        broker_link_pump(&paging.link, TICK);
    }

    /* Closing gives the held messages back. Their clocks are in the database, and run on. */
    broker_link_clear(&paging.link);
    g_thread_pool_free(paging.senders, FALSE, TRUE);
    Instant deadline = instant_monotonic() + RECORDING_PATIENCE;
    while (!record_outcomes(&paging) && instant_monotonic() < deadline)
        g_usleep(TICK);
    return NULL;
}
