/* Takes the journal's turns. No role sends until one has followed its connecting to the database.
 */
#include "common/base/stop.h"
#include "processor/queues/topology.h"
#include "processor/scheduler/scheduler.h"
#include "processor/transactions/database/keep_journal.h"

#define TICK (500 * MILLISECOND)

static void take_turn(Store *store, BrokerLink *link, JournalKeeper *keeper)
{
    g_autoptr(GError) error = NULL;
    /* Dropping the link gives back the marks that a failed turn had in hand. */
    if (broker_link_connect(link) && broker_blocked(link->broker) == NULL && store_is_up(store) &&
        !keep_journal(store, link->broker, keeper, &error))
        broker_link_fail(link, error);
}

void *journal_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "journal");
    g_auto(BrokerLink) link =
        topology_link(config, &config->internal, "journal", topology_declare_internal);
    JournalKeeper keeper = {0};
    do {
        take_turn(store, &link, &keeper);
        broker_link_pump(&link, 0);
    } while (stop_sleep(TICK));
    /* A STOP that came a moment ago must not wait for the next start. */
    if (link.broker != NULL)
        take_turn(store, &link, &keeper);
    return NULL;
}
