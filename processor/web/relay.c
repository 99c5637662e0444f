/*
 * Carries patients' cancellations from the database to cancellation.queue, and from there to their
 * sites' queues. A job is acknowledged once the external broker has confirmed its command.
 */
#include "processor/web/relay.h"

#include "common/base/stop.h"
#include "processor/queues/topology.h"
#include "processor/transactions/replies/follow_cancellations.h"

#define PREFETCH 50
#define TICK (200 * MILLISECOND)

typedef struct {
    const CentreConfig *config;
    Store *store;
    BrokerLink internal;
    BrokerLink external;
} Relay;

static bool greet(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    return topology_declare_internal(broker, config, error) &&
           broker_consume(broker, config->cancellation_queue, PREFETCH, error);
}

static bool send_command(Relay *relay, const CancelJob *job, GBytes *command)
{
    Broker *broker = relay->external.broker;
    g_autofree char *queue = topology_commands_queue(relay->config, job->tenant_id);
    g_autoptr(GError) error = NULL;
    if (broker_declare_queue(broker, queue, false, &error) &&
        broker_publish(broker, "", queue, command, 0, &error) && broker_flush(broker, &error))
        return true;
    broker_link_fail(&relay->external, error);
    return false;
}

/* One that fails here is let go, since the database has it issued again. */
static bool forward(Relay *relay, const Delivery *delivery, GError **error)
{
    CancelJob job;
    g_autoptr(GBytes) command = NULL;
    if (!cancel_job_parse(delivery->body, &job, NULL))
        return broker_reject(relay->internal.broker, delivery->tag, error);
    if (STORE_TRY(relay->store, follow_cancellations_command, &job, &command) && command != NULL &&
        send_command(relay, &job, command))
        LOG_INFO("cancellation.sent", {"request", as_text(job.reply_id.text)},
                 {"tenant", as_text(job.tenant_id)});
    return broker_ack(relay->internal.broker, delivery->tag, error);
}

static bool take_turn(Relay *relay, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(CancelJob));
    if (STORE_TRY(relay->store, follow_cancellations, jobs) &&
        !cancel_jobs_publish(relay->internal.broker, relay->config->cancellation_queue, jobs,
                             error))
        return false;

    while (broker_link_connect(&relay->external)) {
        g_autoptr(Delivery) delivery = broker_take(relay->internal.broker);
        if (delivery == NULL)
            break;
        if (!forward(relay, delivery, error))
            return false;
    }
    return true;
}

void *relay_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "web");
    Relay relay = {
        .config = config,
        .store = store,
        .internal = topology_link(config, &config->internal, "web", greet),
        .external = topology_link(config, &config->external, "web", topology_declare_external),
    };
    while (!stop_requested()) {
        g_autoptr(GError) error = NULL;
        if (store_is_up(store) && broker_link_connect(&relay.internal) &&
            !take_turn(&relay, &error))
            broker_link_fail(&relay.internal, error);
        broker_link_pump(&relay.external, 0);
        broker_link_pump(&relay.internal, TICK);
    }
    broker_link_clear(&relay.internal);
    broker_link_clear(&relay.external);
    return NULL;
}
