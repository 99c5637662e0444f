/* The scheduler's thread for chores, errands at gateways, and the terms and resyncs of sites. */
#include "common/base/stop.h"
#include "common/base/text.h"
#include "common/protocol/site_command.h"
#include "processor/queues/topology.h"
#include "processor/rules/contact/numbering_changes.h"
#include "processor/scheduler/chores.h"
#include "processor/scheduler/errands.h"
#include "processor/scheduler/scheduler.h"
#include "processor/store/contact/phone_replans.h"
#include "processor/transactions/site/site_orders.h"

#define TICK (500 * MILLISECOND)
#define BUSY_TICK (20 * MILLISECOND)

/* Terms would only pile up behind commands that the site has not taken. */
static bool publish_terms(Broker *broker, const char *queue, SiteOrder *order, GError **error)
{
    int64_t waiting = 0;
    if (!broker_queue_depth(broker, queue, &waiting, error))
        return false;
    order->terms_put_off = waiting > 0;
    return order->terms_put_off || broker_publish(broker, "", queue, order->terms, 0, error);
}

static bool publish_resync(Broker *broker, const char *queue, const SiteOrder *order,
                           GError **error)
{
    for (guint start = 0;; start += RESYNC_UUID_LIMIT) {
        g_auto(Resync) resync = {
            .floor = order->floor,
            .uuids = text_slice(order->uuids, start, RESYNC_UUID_LIMIT),
            .last = start + RESYNC_UUID_LIMIT >= order->uuids->len,
        };
        g_autoptr(GBytes) body = resync_format(&resync);
        if (!broker_publish(broker, "", queue, body, 0, error))
            return false;
        if (resync.last)
            return true;
    }
}

/* The terms go first, since they decide what the site reads for a resync. */
static bool publish_order(Broker *broker, const CentreConfig *config, SiteOrder *order,
                          GError **error)
{
    g_autofree char *queue = topology_commands_queue(config, order->tenant_id);
    return broker_declare_queue(broker, queue, false, error) &&
           (order->terms == NULL || publish_terms(broker, queue, order, error)) &&
           (order->uuids == NULL || publish_resync(broker, queue, order, error)) &&
           broker_flush(broker, error);
}

/* True if one was sent. */
static bool send_order(Store *store, BrokerLink *link)
{
    g_auto(SiteOrder) order = {0};
    if (!broker_link_connect(link) || !STORE_TRY(store, site_order_begin, &order) ||
        order.tenant_id == NULL)
        return false;
    g_autoptr(GError) error = NULL;
    if (publish_order(link->broker, store->config, &order, &error))
        return STORE_TRY(store, site_order_end, &order);
    broker_link_fail(link, error);
    return false;
}

void *upkeep_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "upkeep");
    g_auto(BrokerLink) link =
        topology_link(config, &config->external, "upkeep", topology_declare_external);
    g_autoptr(GHashTable) chores = chores_new();
    g_autoptr(Errands) errands = errands_new();
    bool numbering_noted = false;
    while (!stop_requested()) {
        if (!numbering_noted)
            numbering_noted =
                STORE_TRY(store, phone_replans_note_numbering, numbering_changes_digest());
        errands_take_turn(errands, store);
        bool more_to_tidy = chores_take_turn(chores, store);
        bool sent = send_order(store, &link);
        broker_link_pump(&link, more_to_tidy || sent ? BUSY_TICK : TICK);
    }
    return NULL;
}
