#include "processor/transactions/sending/recall.h"

#include "processor/store/appointment/appointments.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/sending/recalls.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/take_receipt.h"

#define SHORTEST_WAIT SECOND
#define LONGEST_WAIT (2 * MINUTE)

/* A gateway drops a message by itself once it has expired. */
static Instant next_try(const Message *message, Instant now)
{
    Instant next = now + CLAMP((now - message->attempted_at) / 4, SHORTEST_WAIT, LONGEST_WAIT);
    return now < message->expires_at ? next : NEVER;
}

static bool begin(Store *store, ProviderCache *providers, const AppointmentMessage *due,
                  GPtrArray *recalls, GError **error)
{
    const Message *message = &due->message;
    Provider *provider = provider_cache_get(
        providers, catalogue_provider(store, message->provider, NULL), store->loads);
    Instant next = next_try(message, instant_now());
    if (!recalls_try_at(store, message, next, error))
        return false;
    if (provider == NULL || provider->type->recall == NULL || next == NEVER)
        return true;
    Recall *recall = g_new(Recall, 1);
    *recall = (Recall){.provider = provider_ref(provider),
                       .appointment_id = due->appointment_id,
                       .message = *message};
    g_ptr_array_add(recalls, recall);
    return attempts_last_undelivered(store, &message->id, &recall->undelivered, error);
}

bool recall_begin(Store *store, ProviderCache *providers, int64_t limit, GPtrArray *recalls,
                  GError **error)
{
    g_ptr_array_set_size(recalls, 0);
    g_autoptr(GArray) due = recalls_lock_due(store, limit, error);
    for (guint i = 0; due != NULL && i < due->len; i++)
        if (!begin(store, providers, &g_array_index(due, AppointmentMessage, i), recalls, error))
            return false;
    return due != NULL;
}

void recall_ask(Recall *recall)
{
    const Outgoing outgoing = {.id = recall->message.id, .undelivered = recall->undelivered};
    if (recall->provider->type->recall(recall->provider, &outgoing, recall->message.is_recalled,
                                       &recall->receipt, &recall->failure))
        recall->receipt.attempt = recall->message.attempts;
}

/* The phone may never send it, so the patient goes on the call list until a receipt comes. */
static bool doubt_it_was_sent(Store *store, const Recall *recall, GError **error)
{
    g_autoptr(Appointments) locked = appointments_lock_one(store, &recall->appointment_id, error);
    Appointment *appointment =
        locked != NULL ? appointments_find(locked, &recall->appointment_id) : NULL;
    Message *message =
        appointment != NULL ? appointment_find_message(appointment, &recall->message.id) : NULL;
    if (message == NULL || message->state != STATE_SENT || !message->is_recallable ||
        message->is_recalled || message->attempts != recall->message.attempts)
        return locked != NULL;
    message_end(message, STATE_UNKNOWN, REASON_NO_ANSWER);
    return appointments_save(locked, error);
}

bool recall_end(Store *store, const Recall *recall, GError **error)
{
    const StoredProvider *provider = catalogue_provider(store, recall->provider->name, NULL);
    if (recall->failure != NULL)
        STORE_LOG(store, "warning", "recall.failed", {"id", as_text(recall->message.id.text)},
                  {"provider", as_text(recall->provider->name)},
                  {"problem", as_text(recall->failure->message)});
    if (provider != NULL && recall->receipt.kind == CALLBACK_RECEIPT)
        return take_receipt(store, provider, &recall->receipt, "", error);
    return recall->message.is_recalled || doubt_it_was_sent(store, recall, error);
}

void recall_free(Recall *recall)
{
    provider_unref(recall->provider);
    callback_clear(&recall->receipt);
    g_clear_error(&recall->failure);
    g_free(recall);
}
