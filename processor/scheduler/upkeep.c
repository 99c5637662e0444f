/* Ends overdue attempts, matches receipts, runs errands at gateways, asks for resyncs, finishes
 * replanning, and purges. */
#include "common/base/stop.h"
#include "common/base/text.h"
#include "common/protocol/site_command.h"
#include "processor/queues/topology.h"
#include "processor/rules/contact/numbering_changes.h"
#include "processor/scheduler/errands.h"
#include "processor/scheduler/scheduler.h"
#include "processor/store/phone_replans.h"
#include "processor/transactions/end_attempts.h"
#include "processor/transactions/purge.h"
#include "processor/transactions/replan.h"
#include "processor/transactions/replay_rejected.h"
#include "processor/transactions/request_resync.h"
#include "processor/transactions/revive_refused.h"
#include "processor/transactions/take_receipt.h"

#define TICK (500 * MILLISECOND)
#define BUSY_TICK (20 * MILLISECOND)

static bool publish_resync(Broker *broker, const CentreConfig *config, const ResyncOrder *order,
                           GError **error)
{
    g_autofree char *queue = topology_commands_queue(config, order->tenant_id);
    if (!broker_declare_queue(broker, queue, false, error))
        return false;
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
            return broker_flush(broker, error);
    }
}

/* True if one was sent. */
static bool send_resync(Store *store, BrokerLink *link)
{
    g_auto(ResyncOrder) order = {0};
    if (!broker_link_connect(link) || !STORE_TRY(store, request_resync_begin, &order) ||
        order.tenant_id == NULL)
        return false;
    g_autoptr(GError) error = NULL;
    if (publish_resync(link->broker, store->config, &order, &error))
        return STORE_TRY(store, request_resync_end, &order);
    broker_link_fail(link, error);
    return false;
}

/* True if there is more to do. */
static bool tidy(Store *store)
{
    Progress replanned = {0};
    bool more_phones = false;
    bool more_to_judge = false;
    bool more_to_replay = false;
    bool more_to_purge = false;
    return STORE_TRY(store, end_attempts_overdue) && STORE_TRY(store, take_receipts_unmatched) &&
           STORE_TRY(store, revive_refused) && STORE_TRY(store, replan_batch, NULL, &replanned) &&
           STORE_TRY(store, replan_phone_batch, &more_phones) &&
           STORE_TRY(store, replan_for_attendance, &more_to_judge) &&
           STORE_TRY(store, replay_rejected_of_mended, &more_to_replay) &&
           STORE_TRY(store, purge, &more_to_purge) &&
           (replanned.more || more_phones || more_to_judge || more_to_replay || more_to_purge);
}

void *upkeep_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "upkeep");
    g_auto(BrokerLink) link =
        topology_link(config, &config->external, "upkeep", topology_declare_external);
    g_autoptr(Errands) errands = errands_new();
    bool numbering_noted = false;
    while (!stop_requested()) {
        if (!numbering_noted)
            numbering_noted =
                STORE_TRY(store, phone_replans_note_numbering, numbering_changes_digest());
        errands_take_turn(errands, store);
        bool more_to_tidy = tidy(store);
        bool resynced = send_resync(store, &link);
        broker_link_pump(&link, more_to_tidy || resynced ? BUSY_TICK : TICK);
    }
    return NULL;
}
