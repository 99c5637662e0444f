#include "processor/scheduler/errands.h"

#include "common/base/text.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/change_provider.h"
#include "processor/transactions/sending/recall.h"

#define MOST_AT_ONCE 100
#define DISCOVERY_INTERVAL MINUTE

/* Either a recall, or the discovery of a provider's setting. */
typedef struct {
    Recall *recall;
    Provider *provider;
    char *discovered;
    GError *failure;
} Errand;

struct Errands {
    ProviderCache *providers;
    GThreadPool *runners;
    GAsyncQueue *ended;
    int under_way;
    Instant discover_at; /* monotonic */
};

static void errand_free(void *data)
{
    Errand *errand = data;
    g_clear_pointer(&errand->recall, recall_free);
    provider_unref(errand->provider);
    g_free(errand->discovered);
    g_clear_error(&errand->failure);
    g_free(errand);
}

static void run(void *data, void *ended)
{
    Errand *errand = data;
    if (errand->recall != NULL)
        recall_ask(errand->recall);
    else
        errand->discovered = errand->provider->type->discover(errand->provider, &errand->failure);
    g_async_queue_push(ended, errand);
}

Errands *errands_new(void)
{
    Errands *errands = g_new0(Errands, 1);
    errands->providers = provider_cache_new();
    errands->ended = g_async_queue_new_full(errand_free);
    errands->runners = g_thread_pool_new(run, errands->ended, MOST_AT_ONCE, FALSE, NULL);
    return errands;
}

void errands_free(Errands *errands)
{
    g_thread_pool_free(errands->runners, FALSE, TRUE);
    g_async_queue_unref(errands->ended);
    provider_cache_free(errands->providers);
    g_free(errands);
}

static void start(Errands *errands, Errand errand)
{
    errands->under_way++;
    g_thread_pool_push(errands->runners, g_memdup2(&errand, sizeof errand), NULL);
}

static void record(Store *store, Errand *errand)
{
    if (errand->recall != NULL) {
        STORE_TRY(store, recall_end, errand->recall);
        return;
    }
    const Provider *provider = errand->provider;
    if (errand->discovered == NULL ||
        !STORE_RECONFIGURE(store, &errand->failure, change_provider_discovered, provider,
                           errand->discovered))
        LOG_WARNING("provider.incomplete", {"name", as_text(provider->name)},
                    {"lacks", as_text(provider->type->discovered_key)},
                    {"problem", as_text(errand->failure->message)});
}

static void start_recalls(Errands *errands, Store *store)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new_with_free_func((GDestroyNotify)recall_free);
    if (!STORE_TRY(store, recall_begin, errands->providers, MOST_AT_ONCE - errands->under_way, due))
        return;
    while (due->len > 0)
        start(errands, (Errand){.recall = g_ptr_array_steal_index_fast(due, 0)});
}

static void start_discoveries(Errands *errands, const Store *store)
{
    errands->discover_at = instant_monotonic() + DISCOVERY_INTERVAL;
    g_autoptr(GPtrArray) names = text_sorted_keys(store->providers);
    for (guint i = 0; i < names->len; i++) {
        Provider *provider = provider_cache_get(
            errands->providers, catalogue_provider(store, names->pdata[i], NULL), store->loads);
        if (provider != NULL && provider_awaits_discovery(provider))
            start(errands, (Errand){.provider = provider_ref(provider)});
    }
}

void errands_take_turn(Errands *errands, Store *store)
{
    for (Errand *errand; (errand = g_async_queue_try_pop(errands->ended)) != NULL;) {
        record(store, errand);
        errand_free(errand);
        errands->under_way--;
    }
    if (errands->under_way >= MOST_AT_ONCE || !store_is_up(store))
        return;
    start_recalls(errands, store);
    if (instant_monotonic() >= errands->discover_at)
        start_discoveries(errands, store);
}
