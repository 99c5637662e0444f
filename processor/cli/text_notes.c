#include "processor/cli/text_notes.h"

#include "common/base/text.h"
#include "processor/providers/provider.h"

#include <stdio.h>

TextRoute text_route_through(const StoredProvider *stored)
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

TextRoute text_route_of(const Store *store, const Tenant *tenant)
{
    const GPtrArray *names = tenant->rules.provider_names;
    return text_route_through(
        names->len > 0 ? g_hash_table_lookup(store->providers, names->pdata[0]) : NULL);
}

void text_notes_print(const Store *store, const Tenant *tenant)
{
    Instant now = instant_now();
    g_autoptr(GPtrArray) notes = text_review_notes(tenant, text_route_of(store, tenant), now);
    char *calendar = text_review_calendar(tenant, now);
    if (calendar != NULL)
        g_ptr_array_add(notes, calendar);
    if (calendar_hour_is_quiet(&tenant->quiet, tenant->rules.remind_at))
        g_ptr_array_add(notes, g_strdup("remind_at is within the quiet hours, so reminders will go "
                                        "at another time; change one of the two"));
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *note = text_printable(notes->pdata[i]);
        printf("Warning for %s: %s\n", tenant->id, note);
    }
}
