#include "processor/web/hooks.h"

#include "processor/providers/provider.h"
#include "processor/store/sending/send_limits.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/sending/take_callback.h"
#include "processor/web/failure.h"

#include <string.h>

static const Metric CALLBACKS = {"clinicwire_callbacks_total",
                                 "Receipts, replies and opt-outs that providers have brought."};

typedef struct {
    const WebRequest *request;
    const char *provider;
    const char *hook;
    const char *token;  /* or NULL */
    const char *answer; /* that its provider expects, or NULL */
    char *challenge;    /* to give back in a handshake, or NULL */
} Hooking;

static bool take(Store *store, const StoredProvider *stored, const Provider *provider,
                 const Hooking *hooking, const Callback *callback, GError **error)
{
    if (callback->kind == CALLBACK_SIGN_OF_LIFE)
        return send_limits_expect_callback(store, provider->name,
                                           provider_callback_due(provider, instant_now()), error);
    metrics_add(store->counts, &CALLBACKS,
                FIELDS({"provider", as_text(provider->name)}, {"hook", as_text(hooking->hook)}), 1);
    return take_callback(store, stored, callback, error);
}

static bool read_and_take(Store *store, Hooking *hooking, GError **error)
{
    const StoredProvider *stored = catalogue_provider(store, hooking->provider, NULL);
    g_autoptr(Provider) provider = provider_from_stored(stored, NULL);
    g_autoptr(GPtrArray) callbacks = callbacks_new();
    /* A gateway that is told to try later does not give up a STOP. */
    if (provider == NULL && stored != NULL)
        return fail(error, ERROR_UNAVAILABLE, "the provider %s is set aside", stored->name);
    if (provider == NULL)
        return fail(error, ERROR_DENIED, CALLBACK_REFUSAL);
    hooking->answer = provider->type->callback_answer;
    const CallbackAddress address = {store->config->public_url, hooking->hook, hooking->token};
    if (!provider_read_callbacks(provider, &address, hooking->request, callbacks,
                                 &hooking->challenge, error))
        return false;

    for (guint i = 0; i < callbacks->len; i++)
        if (!take(store, stored, provider, hooking, callbacks->pdata[i], error))
            return false;
    return true;
}

WebReply hooks_serve(StorePool *pool, const WebRequest *request)
{
    g_auto(GStrv) parts = g_strsplit(request->path + strlen(HOOKS_PATH), "/", 3);
    if (g_strv_length(parts) < 2)
        return web_error(404, "there is no such route");

    Hooking hooking = {request, parts[0], parts[1], parts[2], NULL, NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(PooledStore) store = store_pool_take(pool, &error);
    bool is_taken = store != NULL && STORE_TRANSACT(store, &error, read_and_take, &hooking);
    g_autofree char *challenge = hooking.challenge;
    if (!is_taken)
        return failure_reply(error);
    if (challenge != NULL)
        return (WebReply){200, "text/plain", .body = g_steal_pointer(&challenge)};
    const char *answer = hooking.answer;
    return (WebReply){200, answer != NULL ? "text/xml" : "text/plain",
                      .body = g_strdup(answer != NULL ? answer : "")};
}
