#include "processor/providers/wording.h"

#include "common/base/text.h"
#include "processor/rules/text/compose.h"
#include "processor/rules/text/spelling.h"

bool wording_for(const Provider *provider, const Appointment *appointment, const Message *message,
                 Instant now, Outgoing *outgoing)
{
    g_clear_pointer(&outgoing->text, g_free);
    g_clear_pointer(&outgoing->approved, filled_text_free);
    bool answers_here = message->kind == KIND_STAFF && text_equal(message->route, provider->name);
    if (provider->approved == NULL || answers_here) {
        g_autofree char *text = compose_message(appointment, message, provider->takes_replies, now);
        outgoing->text = spelling_for_gsm(text, provider->drop_accents);
        return true;
    }
    outgoing->approved = compose_approved(appointment, message, provider->approved, now);
    if (outgoing->approved != NULL)
        outgoing->text = g_strdup(outgoing->approved->text);
    return outgoing->approved != NULL;
}

const Provider *wording_by_first(ProviderCache *cache, int64_t edition,
                                 const Appointment *appointment, const Message *message,
                                 Instant now, Outgoing *outgoing)
{
    g_autoptr(GPtrArray) route =
        message_rules_route(appointment->rules, &appointment->contact, message->route);
    for (guint i = 0; i < route->len; i++) {
        const Provider *provider = provider_cache_get(cache, route->pdata[i], edition);
        if (provider != NULL && wording_for(provider, appointment, message, now, outgoing))
            return provider;
    }
    return NULL;
}
