#include "processor/views/message/announcement_forecast.h"

#include "common/base/text.h"
#include "processor/providers/provider.h"
#include "processor/providers/wording.h"
#include "processor/rules/appointment/audience.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/sending/budget.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/message/announcements.h"
#include "processor/store/sending/send_limits.h"
#include "processor/store/tenant/catalogue.h"

typedef struct {
    bool has_it;
    Price price; /* of the first provider that would be tried */
    int segments;
} Recipient;

typedef struct {
    Store *store;
    Announcement *announcement;
    Instant now;
    ProviderCache *providers;
    GHashTable *recipients; /* by address */
    Forecast *forecast;
} DryRun;

static void route(const DryRun *dry_run, const Appointment *appointment, const Message *message,
                  Recipient *recipient)
{
    g_auto(Outgoing) outgoing = {0};
    const Provider *provider = wording_by_first(dry_run->providers, dry_run->store->loads,
                                                appointment, message, dry_run->now, &outgoing);
    if (provider == NULL)
        return;
    recipient->price = provider->price;
    /* Of those who share a phone, any one's language may be the one that goes. */
    recipient->segments =
        MAX(recipient->segments, channel_segments(provider->type->channel, outgoing.text));
}

static void try_appointment(const DryRun *dry_run, Appointment *appointment)
{
    Forecast *forecast = dry_run->forecast;
    const Message *message = plan_announce(appointment, dry_run->announcement, dry_run->now);
    if (message == NULL)
        return;
    forecast->visits++;
    if (!message_is_waiting(message) && !message_was_told(message)) {
        forecast->left_out[message->reason]++;
        return;
    }
    g_autofree char *address = audience_recipient(appointment);
    if (address == NULL)
        return;
    if (!g_hash_table_contains(dry_run->recipients, address))
        g_hash_table_insert(dry_run->recipients, g_strdup(address), g_new0(Recipient, 1));
    Recipient *recipient = g_hash_table_lookup(dry_run->recipients, address);
    if (message_was_told(message)) {
        recipient->has_it = true;
        return;
    }
    route(dry_run, appointment, message, recipient);
    forecast->goes_at = MAX(forecast->goes_at, message->due_at);
}

static void add_up(void *address G_GNUC_UNUSED, void *data, void *sums)
{
    const Recipient *recipient = data;
    Forecast *forecast = sums;
    if (recipient->has_it) {
        forecast->told++;
        return;
    }
    forecast->recipients++;
    forecast->segments += recipient->segments;
    const char *currency = text_or_null(recipient->price.currency);
    if (currency == NULL) {
        forecast->unpriced++;
        return;
    }
    if (!g_hash_table_contains(forecast->costs, currency))
        g_hash_table_insert(forecast->costs, g_strdup(currency), g_new0(int64_t, 1));
    int64_t *cost = g_hash_table_lookup(forecast->costs, currency);
    *cost += price_of(&recipient->price, recipient->segments);
}

void forecast_clear(Forecast *forecast)
{
    g_clear_pointer(&forecast->costs, g_hash_table_unref);
}

bool announcement_forecast(Store *store, Announcement *announcement,
                           const GPtrArray *appointment_ids, Forecast *forecast, GError **error)
{
    g_autoptr(Announcement) stored = announcements_find(store, announcement->id.text, NULL);
    announcement->restored_at = stored != NULL ? stored->restored_at : NEVER;
    g_autoptr(ProviderCache) providers = provider_cache_new();
    g_autoptr(GHashTable) recipients =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const DryRun dry_run = {store, announcement, instant_now(), providers, recipients, forecast};
    *forecast = (Forecast){.costs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (guint start = 0; start < appointment_ids->len; start += APPOINTMENT_BATCH) {
        g_autoptr(GPtrArray) ids = text_slice(appointment_ids, start, APPOINTMENT_BATCH);
        g_autoptr(Appointments) appointments = appointments_read(store, ids, error);
        if (appointments == NULL)
            return false;
        const GPtrArray *all = appointments_all(appointments);
        for (guint i = 0; i < all->len; i++)
            try_appointment(&dry_run, all->pdata[i]);
    }
    g_hash_table_foreach(recipients, add_up, forecast);

    const Tenant *tenant = catalogue_tenant(store, announcement->tenant_id, error);
    g_autoptr(GPtrArray) ids = text_split_list(announcement->tenant_id);
    g_autoptr(SendLimits) limits = tenant != NULL ? send_limits_read(store, ids, error) : NULL;
    if (limits == NULL)
        return false;
    forecast->exceeds_budget =
        !budget_allows(tenant, send_limits_segments_used(limits, tenant), forecast->segments);
    return true;
}
