#include "processor/transactions/sending/change_provider.h"

#include "common/base/text.h"
#include "processor/store/access/audit.h"
#include "processor/store/sending/send_limits.h"
#include "processor/store/tenant/catalogue.h"

bool change_provider(Store *store, const Provider *provider, GError **error)
{
    g_autoptr(GBytes) settings = text_to_bytes(settings_export(provider->settings));
    g_autofree char *sender = provider_sender(provider);
    const StoredProvider stored = {
        .name = provider->name,
        .type = (char *)provider->type->name,
        .channel = provider->type->channel,
        .idempotent = provider->idempotent,
        .takes_replies = provider->takes_replies,
        .sender = sender,
        .settings = settings,
    };
    /* What was skipped for want of a template may now go. */
    g_autoptr(GPtrArray) users = catalogue_users_of(store, provider->name);
    if (provider->approved != NULL && users->len > 0 && !catalogue_want_replan(store, users, error))
        return false;
    return settings_check_stored(provider->settings, settings, error) &&
           catalogue_save_provider(store, &stored, error) &&
           send_limits_expect_callback(store, provider->name,
                                       provider_callback_due(provider, instant_now()), error);
}

bool change_provider_discovered(Store *store, const Provider *asked, const char *value,
                                GError **error)
{
    g_autoptr(Provider) current =
        provider_from_stored(catalogue_provider(store, asked->name, NULL), NULL);
    if (current == NULL || current->type != asked->type)
        return true;
    g_autofree char *changes = settings_describe_changes(asked->settings, current->settings);
    if (changes != NULL)
        return true;
    const char *key = asked->type->discovered_key;
    return settings_set(current->settings, key, value, error) &&
           change_provider(store, current, error) &&
           audit_add(store, "provider set", current->name, key, error);
}
