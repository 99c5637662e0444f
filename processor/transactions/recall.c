#include "processor/transactions/recall.h"

#include "processor/store/attempts.h"
#include "processor/store/catalogue.h"
#include "processor/store/recalls.h"
#include "processor/transactions/take_receipt.h"

#define SHORTEST_WAIT SECOND
#define LONGEST_WAIT (2 * MINUTE)

/* A gateway drops a message by itself once it has expired. */
static Instant next_try(const Message *message, Instant now)
{
    Instant next = now + CLAMP((now - message->attempted_at) / 4, SHORTEST_WAIT, LONGEST_WAIT);
    return now < message->expires_at ? next : NEVER;
}

static bool begin(Store *store, ProviderCache *providers, const Message *message,
                  GPtrArray *recalls, GError **error)
{
    Provider *provider = provider_cache_get(
        providers, catalogue_provider(store, message->provider, NULL), store->loads);
    Instant next = next_try(message, instant_now());
    if (!recalls_try_at(store, message, next, error))
        return false;
    if (provider == NULL || provider->type->recall == NULL || next == NEVER)
        return true;
    Recall *recall = g_new(Recall, 1);
    *recall = (Recall){.provider = provider_ref(provider), .message = *message};
    g_ptr_array_add(recalls, recall);
    return attempts_last_undelivered(store, &message->id, &recall->undelivered, error);
}

bool recall_begin(Store *store, ProviderCache *providers, int64_t limit, GPtrArray *recalls,
                  GError **error)
{
    g_ptr_array_set_size(recalls, 0);
    g_autoptr(GArray) due = recalls_lock_due(store, limit, error);
    for (guint i = 0; due != NULL && i < due->len; i++)
        if (!begin(store, providers, &g_array_index(due, AppointmentMessage, i).message, recalls,
                   error))
            return false;
    return due != NULL;
}

void recall_ask(Recall *recall)
{
    const Outgoing outgoing = {.id = recall->message.id, .undelivered = recall->undelivered};
    recall->is_settled =
        recall->provider->type->recall(recall->provider, &outgoing, &recall->receipt);
    recall->receipt.attempt = recall->message.attempts;
}

bool recall_end(Store *store, const Recall *recall, GError **error)
{
    const StoredProvider *provider = catalogue_provider(store, recall->provider->name, NULL);
    if (!recall->is_settled)
        return true;
    if (provider != NULL && recall->receipt.kind == CALLBACK_RECEIPT)
        return take_receipt(store, provider, &recall->receipt, "", error);
    return recalls_try_at(store, &recall->message, NEVER, error);
}

void recall_free(Recall *recall)
{
    provider_unref(recall->provider);
    callback_clear(&recall->receipt);
    g_free(recall);
}
