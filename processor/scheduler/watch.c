/* Watches the clock, the shards' queues and the sites that are held. */
#include "common/base/stop.h"
#include "common/base/text.h"
#include "processor/queues/shard_queues.h"
#include "processor/queues/topology.h"
#include "processor/scheduler/chores.h"
#include "processor/scheduler/scheduler.h"
#include "processor/store/hold/clock_readings.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/transactions/hold/review_holds.h"

#define TICK (250 * MILLISECOND)
#define TICKS_PER_REVIEW 2
#define TICKS_PER_SLOW_REVIEW 12
#define MARKER_OVERDUE SECOND
#define CLOCK_STEP (10 * SECOND)

typedef struct {
    Store *store;
    GHashTable *chores;
    BrokerLink link;
    int declared; /* shards, on this connection */
    Watch watch;
    Instant broker_seen_at; /* monotonic */
    Duration mended_offset; /* of the wall clock, when stored times were last found sound */
} Watcher;

/* Only those that no marker has lately come through need asking about. */
static bool ask_queues(Watcher *watcher, const InboundProgress *progress, ShardSet *idle,
                       bool *any_waiting, GError **error)
{
    Broker *broker = watcher->link.broker;
    const CentreConfig *config = watcher->store->config;
    if (!shard_queues_declare(broker, config, &watcher->declared, progress->count, error))
        return false;
    for (int shard = FIRST_SHARD; shard <= progress->count; shard++) {
        if (ABS(instant_now() - progress->shards[shard].caught_up_at) < MARKER_OVERDUE)
            continue;
        QueueState queue;
        g_autofree char *name = shard_queue_name(config, shard);
        if (!broker_queue_state(broker, name, &queue, error))
            return false;
        *any_waiting = *any_waiting || queue.depth > 0;
        if (queue.depth == 0 && queue.consumers == 0 &&
            !shard_awaits_first(progress, shard, instant_now()))
            *idle |= shard_set_of(shard);
    }
    return true;
}

/* With no consumer and nothing waiting, all is stored, and there is no `inbound` to say so. */
static void look_at_queues(Watcher *watcher)
{
    Store *store = watcher->store;
    InboundProgress progress = {0};
    if (watcher->link.broker == NULL)
        watcher->declared = 0;
    if (!broker_link_connect(&watcher->link) ||
        !CHORE_TRY(watcher->chores, "reading shards", store, inbound_progress_read, &progress))
        return;
    Instant now = instant_now();
    ShardSet idle = 0;
    bool any_waiting = false;
    g_autoptr(GError) error = NULL;
    if (!ask_queues(watcher, &progress, &idle, &any_waiting, &error)) {
        broker_link_fail(&watcher->link, error);
        return;
    }
    bool is_noted = idle != 0 && CHORE_TRY(watcher->chores, "idle shards", store,
                                           inbound_progress_note_empty, idle, now);
    if (any_waiting || is_noted)
        watcher->broker_seen_at = instant_monotonic();
}

static bool mend_times(GHashTable *chores, Store *store)
{
    guint step = 0;
    bool more = true;
    LOG_WARNING("clock.ran_ahead", {"mending", as_text("stored times")});
    while (more)
        if (stop_requested() ||
            !CHORE_TRY(chores, "mending times", store, clock_readings_mend, &step, &more))
            return false;
    return true;
}

/* Once for each start or step of this clock, since another scheduler's may always be ahead. */
static void review_own_clock(Watcher *watcher)
{
    bool ran_ahead = false;
    Duration offset = instant_now() - instant_monotonic();
    if (CHORE_TRY(watcher->chores, "clock", watcher->store, review_clock, &watcher->watch,
                  &ran_ahead) &&
        ran_ahead && ABS(offset - watcher->mended_offset) > CLOCK_STEP &&
        mend_times(watcher->chores, watcher->store))
        watcher->mended_offset = offset;
}

/* The dashboard may be served by another process, which would not know. */
static bool note_servers_down(Store *store, GError **error)
{
    g_autoptr(GPtrArray) down = dependencies_down();
    g_autofree char *names = text_join(down, ",");
    return inbound_progress_note_servers_down(store, text_or_null(names), error);
}

static void review(Watcher *watcher, bool slow_too)
{
    Store *store = watcher->store;
    GHashTable *chores = watcher->chores;
    bool keeps_up = false;
    review_own_clock(watcher);
    watcher->watch.broker_lost_for = instant_monotonic() - watcher->broker_seen_at;
    /* Without the database, `inbound` cannot keep up, and that is not the broker's doing. */
    if (!CHORE_TRY(chores, "unread events", store, review_unread_events, &watcher->watch,
                   &keeps_up) ||
        keeps_up)
        watcher->broker_seen_at = instant_monotonic();
    CHORE_TRY(chores, "site holds", store, review_site_holds);
    if (!slow_too)
        return;
    CHORE_TRY(chores, "held messages", store, review_held_messages);
    CHORE_TRY(chores, "shared phones", store, review_shared_phones);
    CHORE_TRY(chores, "servers down", store, note_servers_down);
}

void *watch_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "watch");
    g_autoptr(GHashTable) chores = chores_new();
    Watcher watcher = {
        .store = store,
        .chores = chores,
        .link = topology_link(config, &config->external, "watch", topology_declare_external),
        .broker_seen_at = instant_monotonic(),
    };
    for (int64_t tick = 0; !stop_requested(); tick++) {
        look_at_queues(&watcher);
        if (tick % TICKS_PER_REVIEW == 0)
            review(&watcher, tick % TICKS_PER_SLOW_REVIEW == 0);
        broker_link_pump(&watcher.link, TICK);
    }
    broker_link_clear(&watcher.link);
    return NULL;
}
