/*
 * Drains the outbox, with many events awaiting their confirm at once, and sends heartbeats.
 * A crash after a confirm and before the delete only sends an event twice, which does no harm.
 */
#include "plugin-agent/agent.h"

#include "common/base/log.h"
#include "common/base/stop.h"
#include "common/protocol/routing.h"
#include "plugin-agent/pulse.h"
#include "plugin-agent/state/sweep.h"

#define IDLE_WAIT (100 * MILLISECOND)
/* Each delete costs an fsync, so one covers all the confirms of so long. */
#define REMOVAL_INTERVAL (200 * MILLISECOND)
#define REMOVAL_RETRY (5 * SECOND)

typedef struct {
    Agent *agent;
    BrokerLink *link;
    GQueue ready;       /* read from the outbox, and not yet published */
    GQueue unconfirmed; /* the place of each event that is published, oldest first */
    int64_t last_mark;  /* events are numbered as they are published */
    SweepPlace read;
    SweepPlace confirmed;
    bool must_remove; /* something behind `confirmed` is still in the outbox */
    int64_t urgent_confirmed;
    Instant remove_at;
    Pulse pulse;
} Publisher;

static bool publish(Publisher *publisher, const char *name, GBytes *body, int64_t mark,
                    GError **error)
{
    const AgentConfig *config = publisher->agent->config;
    g_autofree char *routing_key = routing_key_format(config->tenant, name);
    return broker_publish(publisher->link->broker, config->appointment_exchange, routing_key, body,
                          mark, error);
}

static void note_confirms(Publisher *publisher)
{
    int64_t mark = broker_confirmed_mark(publisher->link->broker);
    while (publisher->unconfirmed.length > 0 &&
           publisher->unconfirmed.length > publisher->last_mark - mark) {
        g_autofree SweepPlace *place = g_queue_pop_head(&publisher->unconfirmed);
        publisher->confirmed = *place;
        publisher->must_remove = true;
    }
}

/* On a full disk even a delete can fail. Draining goes on, since `confirmed` is in memory too. */
static void remove_confirmed(Publisher *publisher)
{
    if (!publisher->must_remove)
        return;
    Agent *agent = publisher->agent;
    g_autoptr(GError) error = NULL;
    state_begin(agent->state);
    bool must_keep = agent->exporting;
    int64_t count = must_keep ? 0 : sweep_remove_through(agent->state, publisher->confirmed);
    if (!state_commit(agent->state, &error)) {
        LOG_WARNING("outbox.not_cleared", {"problem", as_text(error->message)});
        publisher->remove_at = instant_monotonic() + REMOVAL_RETRY;
        return;
    }
    publisher->must_remove = must_keep;
    publisher->remove_at = instant_monotonic() + REMOVAL_INTERVAL;
    agent->published += count;
    if (count > 0)
        LOG_INFO("outbox.confirmed", {"events", as_int(count)});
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

static bool send_events(Publisher *publisher, GError **error)
{
    while (publisher->ready.length > 0 && broker_has_room(publisher->link->broker)) {
        g_autoptr(OutboxEntry) entry = g_queue_pop_head(&publisher->ready);
        SweepPlace *place = g_new(SweepPlace, 1);
        *place = entry->place;
        g_queue_push_tail(&publisher->unconfirmed, place);
        publisher->last_mark++;
        if (!publish(publisher, entry->event_name, entry->body, publisher->last_mark, error))
            return false;
    }
    return true;
}

static bool send_heartbeat(Publisher *publisher, const Heartbeat *heartbeat, GError **error)
{
    pulse_note_sent(&publisher->pulse, publisher->agent, heartbeat);
    g_autoptr(GBytes) plain = heartbeat_format(heartbeat);
    g_autoptr(GBytes) body = agent_config_seal(publisher->agent->config, ROUTING_HEARTBEAT, plain);
    return publish(publisher, ROUTING_HEARTBEAT, body, 0, error);
}

/* Within a turn. What is published is no backlog: the broker gives it to the centre first. */
static PulseOrder read_outbox(Publisher *publisher, Heartbeat *heartbeat)
{
    Agent *agent = publisher->agent;
    GQueue *ready = &publisher->ready;
    if (ready->length == 0)
        sweep_read(agent->state, &publisher->read, ready);
    if (!pulse_may_be_due(&publisher->pulse, agent, ready->length))
        return PULSE_NONE;
    int64_t waiting = ready->length + sweep_count_after(agent->state, publisher->read) +
                      outbox_count_urgent_after(agent->state, publisher->urgent_confirmed);
    PulseOrder order = pulse_take(&publisher->pulse, agent, waiting, heartbeat);
    /* The last few are read in the tally's own turn, so that no trickle keeps a heartbeat back. */
    for (guint had = 0; order == PULSE_BEHIND && ready->length > had;) {
        had = ready->length;
        sweep_read(agent->state, &publisher->read, ready);
    }
    return order;
}

/* *busy tells whether more could be sent at once. */
static bool send_outbox(Publisher *publisher, bool *busy, GError **error)
{
    Broker *broker = publisher->link->broker;
    State *state = publisher->agent->state;
    if (!broker_has_room(broker))
        return true;
    Heartbeat heartbeat;
    state_begin(state);
    PulseOrder order = read_outbox(publisher, &heartbeat);
    if (!state_commit(state, error))
        return false;

    bool had_events = publisher->ready.length > 0;
    if (order == PULSE_AHEAD && !send_heartbeat(publisher, &heartbeat, error))
        return false;
    if (!send_events(publisher, error))
        return false;
    bool all_sent = publisher->ready.length == 0 && broker_has_room(broker);
    *busy = had_events && all_sent;
    return order != PULSE_BEHIND || !all_sent || send_heartbeat(publisher, &heartbeat, error);
}

/* Whatever the old connection left unconfirmed is read and sent again. */
static void rewind_to_confirmed(Publisher *publisher)
{
    bool was_connected = publisher->pulse.sent_at != NEVER;
    if (was_connected)
        remove_confirmed(publisher);
    /* A new sweep puts what came since in its order, but would repeat what is not removed. */
    if (!publisher->must_remove)
        publisher->confirmed = sweep_abandon(publisher->confirmed);
    g_queue_clear_full(&publisher->ready, (GDestroyNotify)outbox_entry_free);
    g_queue_clear_full(&publisher->unconfirmed, g_free);
    publisher->read = publisher->confirmed;
    publisher->pulse = (Pulse){0};
}

static Duration take_turn(Publisher *publisher)
{
    bool busy = false;
    g_autoptr(GError) error = NULL;
    note_confirms(publisher);
    if (!send_urgent(publisher, &error) || !send_outbox(publisher, &busy, &error))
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
