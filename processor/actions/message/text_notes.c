#include "processor/actions/message/text_notes.h"

#include "processor/providers/provider.h"

/* NULL is for no provider. */
static TextRoute route_through(const StoredProvider *stored)
{
    if (stored == NULL)
        return (TextRoute){0};
    g_autoptr(Provider) provider = provider_from_stored(stored, NULL);
    return (TextRoute){
        .counts_segments = channel_traits(stored->channel)->counts_segments,
        .takes_replies = stored->takes_replies,
        .drop_accents = provider != NULL && provider->drop_accents,
    };
}

Texts texts_of(const Store *store, const Tenant *tenant, const Programme *programme)
{
    const MessageRules *rules = tenant_rules_in(tenant, programme);
    const GPtrArray *names = rules->provider_names;
    const StoredProvider *first =
        names->len > 0 ? g_hash_table_lookup(store->providers, names->pdata[0]) : NULL;
    return (Texts){tenant, rules, route_through(first)};
}

static const char QUIET_HOUR[] = "remind_at is within the quiet hours, so reminders will go at "
                                 "another time; change one of the two";

void text_notes_say(Act *act, const Tenant *tenant)
{
    Instant now = instant_now();
    g_autoptr(GPtrArray) notes = text_review_notes(texts_of(act->store, tenant, NULL), now);
    char *calendar = text_review_calendar(tenant, now);
    if (calendar != NULL)
        g_ptr_array_add(notes, calendar);
    if (calendar_hour_is_quiet(&tenant->quiet, tenant->rules.remind_at))
        g_ptr_array_add(notes, g_strdup(QUIET_HOUR));
    for (guint i = 0; i < notes->len; i++)
        act_say(act, "Warning for %s: %s", tenant->id, (char *)notes->pdata[i]);
}

void text_notes_say_in(Act *act, const Tenant *tenant, const Programme *programme)
{
    if (programme_is_silent(programme))
        return;
    g_autoptr(GPtrArray) notes =
        programme_sets(programme, "templates")
            ? text_review_notes(texts_of(act->store, tenant, programme), instant_now())
            : g_ptr_array_new_with_free_func(g_free);
    if (calendar_hour_is_quiet(&tenant->quiet, programme->rules.remind_at))
        g_ptr_array_add(notes, g_strdup(QUIET_HOUR));
    for (guint i = 0; i < notes->len; i++)
        act_say(act, "Warning for %s at %s: %s", programme->name, tenant->id,
                (char *)notes->pdata[i]);
}
