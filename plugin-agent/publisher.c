/*
 * Drains the outbox, with many events awaiting their confirm at once, and sends heartbeats.
 * A crash after a confirm and before the delete only sends an event twice, which does no harm.
 */
#include "plugin-agent/agent.h"

#include "common/base/log.h"
#include "common/base/stop.h"
#include "common/protocol/envelope.h"
#include "common/protocol/routing.h"
#include "plugin-agent/state/metadata.h"
#include "plugin-agent/state/outbox.h"
#include "plugin-agent/state/tracked.h"

#define IDLE_WAIT (100 * MILLISECOND)
/* Each delete costs an fsync, so one covers all the confirms of so long. */
#define REMOVAL_INTERVAL (200 * MILLISECOND)
#define REMOVAL_RETRY (5 * SECOND)
#define SHORTEST_HEARTBEAT_GAP SECOND

typedef struct {
    Agent *agent;
    BrokerLink *link;
    GQueue ready; /* read from the outbox, and not yet published */
    /* Outbox ids: removed <= confirmed <= read. */
    int64_t removed;
    int64_t confirmed;
    int64_t read;
    int64_t urgent_confirmed;
    Instant remove_at;
    Instant last_pulse;
    Instant last_heartbeat;
    bool last_heartbeat_settled; /* it showed no backlog, and a tally */
} Publisher;

static bool publish(Publisher *publisher, const char *name, GBytes *body, int64_t id,
                    GError **error)
{
    const AgentConfig *config = publisher->agent->config;
    g_autofree char *routing_key = routing_key_format(config->tenant, name);
    return broker_publish(publisher->link->broker, config->appointment_exchange, routing_key, body,
                          id, error);
}

static void note_confirms(Publisher *publisher)
{
    int64_t mark = broker_confirmed_mark(publisher->link->broker);
    publisher->confirmed = MAX(publisher->confirmed, mark);
}

/* On a full disk even a delete can fail. Draining goes on, since `confirmed` is in memory too. */
static void remove_confirmed(Publisher *publisher)
{
    if (publisher->confirmed == publisher->removed)
        return;
    Agent *agent = publisher->agent;
    g_autoptr(GError) error = NULL;
    state_begin(agent->state);
    int64_t through = agent->exporting ? publisher->removed : publisher->confirmed;
    int64_t count = outbox_remove_through(agent->state, through);
    if (!state_commit(agent->state, &error)) {
        LOG_WARNING("outbox.not_cleared", {"problem", as_text(error->message)});
        publisher->remove_at = instant_monotonic() + REMOVAL_RETRY;
        return;
    }
    publisher->removed = through;
    publisher->remove_at = instant_monotonic() + REMOVAL_INTERVAL;
    agent->published += count;
    if (count > 0)
        LOG_INFO("outbox.confirmed", {"events", as_int(count)});
}

static bool read_outbox(Publisher *publisher, GError **error)
{
    State *state = publisher->agent->state;
    state_begin(state);
    outbox_read_after(state, publisher->read, &publisher->ready);
    const OutboxEntry *last = g_queue_peek_tail(&publisher->ready);
    if (last != NULL)
        publisher->read = last->id;
    return state_commit(state, error);
}

/* These are few, so each handful is confirmed before anything else goes. */
static bool send_urgent(Publisher *publisher, GError **error)
{
    State *state = publisher->agent->state;
    GQueue entries = G_QUEUE_INIT;
    state_begin(state);
    outbox_read_urgent_after(state, publisher->urgent_confirmed, &entries);
    bool sent = state_commit(state, error);
    int64_t last = 0;
    while (entries.length > 0) {
        g_autoptr(OutboxEntry) entry = g_queue_pop_head(&entries);
        sent = sent && publish(publisher, entry->event_name, entry->body, 0, error);
        last = entry->id;
    }
    if (!sent || last == 0)
        return sent;
    if (!broker_flush(publisher->link->broker, error))
        return false;

    publisher->urgent_confirmed = last;
    state_begin(state);
    outbox_remove_urgent_through(state, last);
    return state_commit(state, error);
}

/* *busy tells whether more could be sent at once. */
static bool send_events(Publisher *publisher, bool *busy, GError **error)
{
    if (g_queue_is_empty(&publisher->ready) && !read_outbox(publisher, error))
        return false;
    *busy = !g_queue_is_empty(&publisher->ready);
    while (!g_queue_is_empty(&publisher->ready)) {
        *busy = broker_has_room(publisher->link->broker);
        if (!*busy)
            break;
        g_autoptr(OutboxEntry) entry = g_queue_pop_head(&publisher->ready);
        if (!publish(publisher, entry->event_name, entry->body, entry->id, error))
            return false;
    }
    return true;
}

/* The tally and the backlog are read in one turn, so with no backlog the centre has it all. */
static bool take_pulse(const Publisher *publisher, Heartbeat *heartbeat, GError **error)
{
    Agent *agent = publisher->agent;
    *heartbeat = (Heartbeat){
        .run_id = agent->run_id,
        .version = CLINICWIRE_VERSION,
        .config_id = id_from_text(agent->config->config_id),
        .write_back = agent->config->openmrs_url != NULL,
        .clock = instant_now(),
        .interval = agent->config->heartbeat_interval,
        .read_interval = agent->read_interval + agent->read_took,
        .last_read = agent->last_read,
    };
    if (agent->config->sealing.present)
        heartbeat->key_id = envelope_key_id(&agent->config->sealing.key);
    Instant cutoff = heartbeat->clock - heartbeat->clock % SECOND;
    state_begin(agent->state);
    Metadata metadata = metadata_read(agent->state);
    heartbeat->agent_id = metadata.agent_id;
    heartbeat->held_back = metadata.held_back;
    heartbeat->backlog = outbox_count_after(agent->state, publisher->confirmed);
    if (heartbeat->last_read != NEVER && metadata.has_synced &&
        tracked_tally(agent->state, cutoff, &heartbeat->tally))
        heartbeat->cutoff = cutoff;
    return state_commit(agent->state, error);
}

/* One goes each interval, and one as soon as the site has caught up, so the centre sees that. */
static bool send_heartbeat(Publisher *publisher, GError **error)
{
    const Agent *agent = publisher->agent;
    Instant now = instant_monotonic();
    bool due = publisher->last_heartbeat == NEVER ||
               now - publisher->last_heartbeat >= agent->config->heartbeat_interval;
    bool may_have_settled = !publisher->last_heartbeat_settled &&
                            publisher->confirmed == publisher->read &&
                            now - publisher->last_pulse >= SHORTEST_HEARTBEAT_GAP;
    if ((!due && !may_have_settled) || !broker_has_room(publisher->link->broker))
        return true;
    Heartbeat heartbeat;
    publisher->last_pulse = now;
    if (!take_pulse(publisher, &heartbeat, error))
        return false;
    bool settled = heartbeat.backlog == 0 && (heartbeat.cutoff != NEVER || agent->openmrs == NULL);
    if (!due && !settled)
        return true;
    publisher->last_heartbeat = now;
    publisher->last_heartbeat_settled = settled;
    g_autoptr(GBytes) plain = heartbeat_format(&heartbeat);
    g_autoptr(GBytes) body = agent_config_seal(agent->config, ROUTING_HEARTBEAT, plain);
    return publish(publisher, ROUTING_HEARTBEAT, body, 0, error);
}

/* Whatever the old connection left unconfirmed is read and sent again. */
static void rewind_to_confirmed(Publisher *publisher)
{
    g_queue_clear_full(&publisher->ready, (GDestroyNotify)outbox_entry_free);
    publisher->read = publisher->confirmed;
    publisher->last_heartbeat = NEVER;
}

static Duration take_turn(Publisher *publisher)
{
    bool busy = false;
    g_autoptr(GError) error = NULL;
    note_confirms(publisher);
    if (!send_urgent(publisher, &error) || !send_heartbeat(publisher, &error) ||
        !send_events(publisher, &busy, &error))
        broker_link_fail(publisher->link, error);
    return busy ? 0 : IDLE_WAIT;
}

void *publisher_run(void *context)
{
    Agent *agent = context;
    Publisher publisher = {.agent = agent, .link = &agent->publishing};
    while (!stop_requested()) {
        if (publisher.link->broker == NULL)
            rewind_to_confirmed(&publisher);
        Duration wait = broker_link_connect(publisher.link) ? take_turn(&publisher) : IDLE_WAIT;
        broker_link_pump(publisher.link, wait);
        if (instant_monotonic() >= publisher.remove_at)
            remove_confirmed(&publisher);
    }
    if (publisher.link->broker != NULL && broker_flush(publisher.link->broker, NULL))
        note_confirms(&publisher);
    remove_confirmed(&publisher);
    rewind_to_confirmed(&publisher);
    return NULL;
}
