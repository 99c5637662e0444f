/*
 * Takes jobs, begins their attempts in batches, sends to the providers, and records the outcomes. A
 * job is acknowledged once its attempt is committed: from then on the database's deadline watches
 * it.
 */
#include "processor/worker/worker.h"

#include "common/base/stop.h"
#include "common/base/text.h"
#include "processor/queues/topology.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/begin_attempts.h"
#include "processor/worker/lanes.h"
#include "processor/worker/unrecorded.h"

#define PREFETCH 10000
#define CLAIM_BATCH 200
#define IDLE_WAIT (100 * MILLISECOND)
#define BUSY_WAIT (5 * MILLISECOND)
/* Well under the broker's consumer timeout. The scheduler queues a job that was let go again. */
#define LONGEST_WAIT (10 * MINUTE)
#define RECORDING_PATIENCE (10 * SECOND)

typedef struct {
    const CentreConfig *config;
    Store *store;
    BrokerLink link;
    HttpPool *pool;
    ProviderCache *providers;
    Lanes lanes;
    int64_t in_flight;
    Unrecorded unrecorded;
} Worker;

/* A job, from when it leaves its lane until its provider has answered. */
typedef struct {
    Ticket *ticket;
    Lane *from;
    Claim claim;
} Dispatch;

static void dispatch_free(Dispatch *dispatch)
{
    claim_clear(&dispatch->claim);
    g_free(dispatch->ticket);
    g_free(dispatch);
}

static bool greet(Broker *broker, const void *context, GError **error)
{
    const CentreConfig *config = context;
    g_autofree char *endings = topology_endings_queue(config);
    return topology_declare_internal(broker, config, error) &&
           broker_consume(broker, endings, PREFETCH, error) &&
           broker_consume(broker, config->notification_queue, PREFETCH, error);
}

static void acknowledge(Worker *worker, uint64_t tag)
{
    g_autoptr(GError) error = NULL;
    if (worker->link.broker != NULL && !broker_ack(worker->link.broker, tag, &error))
        broker_link_fail(&worker->link, error);
}

static void acknowledge_all(Worker *worker, GArray *tags)
{
    for (guint i = 0; i < tags->len; i++)
        acknowledge(worker, g_array_index(tags, uint64_t, i));
    g_array_set_size(tags, 0);
}

static void refuse(Worker *worker, const Delivery *delivery, const GError *invalid)
{
    g_autoptr(GError) error = NULL;
    LOG_WARNING("job.refused", {"queue", as_text(delivery->queue)},
                {"problem", as_text(invalid->message)});
    if (!broker_reject(worker->link.broker, delivery->tag, &error))
        broker_link_fail(&worker->link, error);
}

static bool take_job(Worker *worker, const Delivery *delivery, GError **error)
{
    g_autofree Ticket *ticket = g_new0(Ticket, 1);
    if (!send_job_parse(delivery->body, &ticket->job, error))
        return false;
    if (lanes_hold_message(&worker->lanes, &ticket->job.message_id)) {
        acknowledge(worker, delivery->tag);
        return true;
    }
    ticket->tag = delivery->tag;
    ticket->received = instant_monotonic();
    /* A guess will do: the claim moves a job that turns out to need another provider. */
    const Tenant *tenant = catalogue_tenant(worker->store, ticket->job.tenant_id, NULL);
    const char *lane = tenant != NULL ? tenant->rules.provider_names->pdata[0] : "";
    lanes_put(&worker->lanes, lane, g_steal_pointer(&ticket), false);
    return true;
}

static void take_deliveries(Worker *worker)
{
    while (worker->link.broker != NULL) {
        g_autoptr(Delivery) delivery = broker_take(worker->link.broker);
        if (delivery == NULL)
            return;
        g_autoptr(GError) invalid = NULL;
        bool is_job = text_equal(delivery->queue, worker->config->notification_queue);
        if (is_job ? !take_job(worker, delivery, &invalid)
                   : !unrecorded_take_copy(&worker->unrecorded, delivery, &invalid))
            refuse(worker, delivery, invalid);
    }
}

static int64_t room_in(Worker *worker, const Lane *lane)
{
    if (g_queue_is_empty((GQueue *)&lane->turns) || instant_now() < lane->not_before)
        return 0;
    const StoredProvider *stored = catalogue_provider(worker->store, lane->provider, NULL);
    const Provider *provider = provider_cache_get(worker->providers, stored, worker->store->loads);
    int64_t room = provider != NULL ? provider->concurrency - lane->in_flight : CLAIM_BATCH;
    return MIN(room, lane->claim_limit);
}

/* Only what can be sent at once is claimed, so that a crash leaves few outcomes unknown. */
static GPtrArray *choose_dispatches(Worker *worker)
{
    GPtrArray *dispatches = g_ptr_array_new_with_free_func((GDestroyNotify)dispatch_free);
    int64_t most = worker->config->worker_concurrency - worker->in_flight;
    GHashTableIter each;
    void *value = NULL;
    g_hash_table_iter_init(&each, worker->lanes.by_provider);
    while (g_hash_table_iter_next(&each, NULL, &value)) {
        Lane *lane = value;
        int64_t room = room_in(worker, lane);
        int64_t taken = 0;
        Ticket *ticket = NULL;
        while (taken < MIN(room, CLAIM_BATCH) && dispatches->len < most &&
               (ticket = lanes_take(&worker->lanes, lane)) != NULL) {
            Dispatch *dispatch = g_new0(Dispatch, 1);
            dispatch->ticket = ticket;
            dispatch->from = lane;
            dispatch->claim.job = ticket->job;
            g_ptr_array_add(dispatches, dispatch);
            taken++;
        }
        if (taken > 0)
            lane->claim_limit = MIN(2 * lane->claim_limit, CLAIM_BATCH);
    }
    return dispatches;
}

static void end_dispatch(Worker *worker, Dispatch *dispatch, SendResult result, bool was_started)
{
    dispatch->claim.ending.result = result;
    dispatch->claim.ending.was_started = was_started;
    unrecorded_add(&worker->unrecorded, &dispatch->claim.ending);
}

static void withdraw(Worker *worker, Dispatch *dispatch)
{
    end_dispatch(worker, dispatch, send_result(OUTCOME_RETRY, "withdrawn before sending"), false);
}

/* Takes ownership of the dispatch. */
static void start_dispatch(Worker *worker, Dispatch *dispatch)
{
    const Provider *provider = dispatch->claim.provider;
    SendResult result;
    if (instant_monotonic() > dispatch->claim.latest_start) {
        withdraw(worker, dispatch);
    } else if (provider_answers_at_once(provider, &dispatch->claim.outgoing, &result)) {
        end_dispatch(worker, dispatch, result, true);
    } else {
        g_autoptr(HttpRequest) request = provider_request(provider, &dispatch->claim.outgoing);
        lanes_get(&worker->lanes, provider->name)->in_flight++;
        worker->in_flight++;
        http_pool_start(worker->pool, request, dispatch);
        return;
    }
    dispatch_free(dispatch);
}

static void keep_waiting(Worker *worker, Dispatch *dispatch)
{
    if (instant_monotonic() - dispatch->ticket->received > LONGEST_WAIT) {
        acknowledge(worker, dispatch->ticket->tag);
        return;
    }
    Lane *lane = lanes_get(&worker->lanes, dispatch->claim.provider->name);
    if (dispatch->claim.wait_until != NEVER) {
        lane->not_before = dispatch->claim.wait_until;
        lane->claim_limit = 2 + dispatch->claim.provider->rate / 5;
    }
    lanes_put(&worker->lanes, lane->provider, g_steal_pointer(&dispatch->ticket), true);
}

/* The commit may have gone through unseen, so what it would have begun is withdrawn to be sure. */
static void put_back(Worker *worker, GPtrArray *dispatches)
{
    for (guint i = dispatches->len; i > 0; i--) {
        Dispatch *dispatch = dispatches->pdata[i - 1];
        if (dispatch->claim.verdict == CLAIM_SEND)
            withdraw(worker, dispatch);
        lanes_put(&worker->lanes, dispatch->from->provider, g_steal_pointer(&dispatch->ticket),
                  true);
    }
}

static bool claim(Worker *worker, const GPtrArray *dispatches)
{
    g_autoptr(GPtrArray) claims = g_ptr_array_new();
    for (guint i = 0; i < dispatches->len; i++)
        g_ptr_array_add(claims, &((Dispatch *)dispatches->pdata[i])->claim);
    g_autoptr(GHashTable) in_flight = lanes_count_in_flight(&worker->lanes);
    return STORE_TRY(worker->store, begin_attempts, claims, worker->providers, in_flight);
}

/* True if there was anything to claim. */
static bool claim_and_send(Worker *worker)
{
    g_autoptr(GPtrArray) dispatches = choose_dispatches(worker);
    if (dispatches->len == 0)
        return false;
    if (!claim(worker, dispatches)) {
        put_back(worker, dispatches);
        return false;
    }
    g_autoptr(GArray) finished = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)dispatch_free);
    while (dispatches->len > 0) {
        Dispatch *dispatch = g_ptr_array_steal_index(dispatches, 0);
        if (dispatch->claim.verdict != CLAIM_WAIT)
            g_array_append_val(finished, dispatch->ticket->tag);
        if (dispatch->claim.verdict == CLAIM_SEND)
            start_dispatch(worker, dispatch);
        else
            g_ptr_array_add(held, dispatch);
    }
    for (guint i = held->len; i > 0; i--)
        if (((Dispatch *)held->pdata[i - 1])->claim.verdict == CLAIM_WAIT)
            keep_waiting(worker, held->pdata[i - 1]);
    acknowledge_all(worker, finished);
    return true;
}

static void collect_responses(Worker *worker, Duration wait)
{
    void *tag = NULL;
    HttpResponse *response = NULL;
    while (worker->in_flight > 0 && (response = http_pool_take(worker->pool, wait, &tag)) != NULL) {
        Dispatch *dispatch = tag;
        lanes_get(&worker->lanes, dispatch->claim.provider->name)->in_flight--;
        worker->in_flight--;
        end_dispatch(worker, dispatch, provider_interpret(dispatch->claim.provider, response),
                     true);
        http_response_free(response);
        dispatch_free(dispatch);
        wait = 0;
    }
}

/* What a lost connection delivered comes again, and its tags mean nothing on the next. */
static bool stay_connected(Worker *worker)
{
    if (worker->link.broker == NULL) {
        lanes_drop_tickets(&worker->lanes);
        g_array_set_size(worker->unrecorded.tags, 0);
    }
    return broker_link_connect(&worker->link);
}

/* While the database is down, outcomes wait and nothing new is claimed. */
static bool record_endings(Worker *worker)
{
    if (!unrecorded_record(&worker->unrecorded))
        return false;
    acknowledge_all(worker, worker->unrecorded.tags);
    return true;
}

static Duration take_turn(Worker *worker)
{
    collect_responses(worker, 0);
    if (!record_endings(worker) || !store_is_up(worker->store))
        return IDLE_WAIT;
    if (stay_connected(worker))
        take_deliveries(worker);
    /* A copy that has just come may show that a job's message has gone already. */
    if (record_endings(worker) && worker->link.broker != NULL && claim_and_send(worker))
        return 0;
    bool busy = worker->in_flight > 0 || g_hash_table_size(worker->lanes.held) > 0;
    return busy ? BUSY_WAIT : IDLE_WAIT;
}

static void finish_dispatches(Worker *worker)
{
    Unrecorded *unrecorded = &worker->unrecorded;
    while (worker->in_flight > 0) {
        collect_responses(worker, IDLE_WAIT);
        unrecorded_record(unrecorded);
    }
    Instant deadline = instant_monotonic() + RECORDING_PATIENCE;
    while (!unrecorded_record(unrecorded) && unrecorded_count_uncopied(unrecorded) > 0 &&
           instant_monotonic() < deadline)
        g_usleep(IDLE_WAIT);
    guint lost = unrecorded_count_uncopied(unrecorded);
    if (lost > 0)
        LOG_WARNING("outcomes.unrecorded", {"count", as_int(lost)});
}

void *worker_run(void *context)
{
    const CentreConfig *config = context;
    g_autoptr(Store) store = store_for_role(config, "worker");
    g_autoptr(ProviderCache) providers = provider_cache_new();
    Worker worker = {
        .config = config,
        .store = store,
        .link = topology_link(config, &config->internal, "worker", greet),
        .pool = http_pool_new(),
        .providers = providers,
    };
    lanes_init(&worker.lanes);
    unrecorded_init(&worker.unrecorded, store);
    while (!stop_requested())
        broker_link_pump(&worker.link, take_turn(&worker));
    /* Closing first gives the jobs in hand back, for other workers to take meanwhile. */
    broker_link_clear(&worker.link);
    finish_dispatches(&worker);
    http_pool_free(worker.pool);
    lanes_clear(&worker.lanes);
    unrecorded_clear(&worker.unrecorded);
    return NULL;
}
