#include "processor/transactions/contact/learn_alias.h"

#include "processor/store/contact/aliases.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/replies/opt_out.h"

bool learn_alias(Store *store, const char *provider, const AttemptKey *attempt, int64_t alias_key,
                 GError **error)
{
    const StoredProvider *stored = catalogue_provider(store, provider, NULL);
    if (alias_key == 0 || stored == NULL || !channel_traits(stored->channel)->has_aliases)
        return true;
    bool is_alias = false;
    bool has_stopped = false;
    if (!aliases_add(store, attempt, alias_key, &is_alias, error) ||
        (is_alias && !opt_outs_has_stop(store, alias_key, stored->sender, &has_stopped, error)))
        return false;
    return !has_stopped || opt_out_by_provider(store, provider, &attempt->message_id,
                                               attempt->number, alias_key, error);
}
