#include "processor/cli/centre.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/tenant/typed.h"

Centre *centre_open_for_any_tenant(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = g_new0(Centre, 1);
    centre->args = args;
    centre->tenant_id = args_flag(args, "tenant");
    if (!typed_limit(args, &centre->limit, error))
        return NULL;
    centre->config = centre_config_load(args, error);
    centre->store = centre->config != NULL ? store_open(centre->config, error) : NULL;
    return centre->store != NULL ? g_steal_pointer(&centre) : NULL;
}

Centre *centre_open(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open_for_any_tenant(args, error);
    if (centre != NULL && centre->tenant_id != NULL &&
        catalogue_tenant(centre->store, centre->tenant_id, error) == NULL)
        return NULL;
    return g_steal_pointer(&centre);
}

void centre_free(Centre *centre)
{
    if (centre == NULL)
        return;
    store_free(centre->store);
    centre_config_free(centre->config);
    g_free(centre);
}

bool centre_list(const Args *args, ListCommand list, GError **error)
{
    g_autoptr(Centre) centre =
        (list.takes_any_tenant ? centre_open_for_any_tenant : centre_open)(args, error);
    g_autoptr(Listing) listing =
        centre != NULL ? centre_table_or_csv(args, list.columns, list.if_empty, error) : NULL;
    if (listing == NULL || !list.give(centre, listing_sink(listing), error))
        return false;
    listing_finish(listing);
    return true;
}

bool centre_run_list(const Args *args, GError **error)
{
    return centre_list(args, *(const ListCommand *)args_command(args)->context, error);
}

Listing *centre_table_or_csv(const Args *args, const char *columns, const char *if_empty,
                             GError **error)
{
    if (!args_switch(args, "csv"))
        return listing_new(args_switch(args, "json"), columns, if_empty);
    if (!args_switch(args, "json"))
        return listing_new_csv(columns);
    error_set(error, ERROR_USAGE, "give --json or --csv, not both");
    return NULL;
}

bool centre_check_programme(const Centre *centre, GError **error)
{
    const char *name = args_flag(centre->args, "programme");
    return name == NULL || text_alike(name, NO_PROGRAMME) ||
           programmes_find(centre->store, name, error) != NULL;
}

const Tenant *centre_required_tenant(const Centre *centre, GError **error)
{
    if (args_required_flag(centre->args, "tenant", error) == NULL)
        return NULL;
    return catalogue_tenant(centre->store, centre->tenant_id, error);
}

Provider *centre_named_provider(const Centre *centre, GError **error)
{
    const char *name = args_at(centre->args, 0);
    return provider_from_stored(catalogue_provider(centre->store, name, error), error);
}

Zone *centre_zone(const Centre *centre)
{
    const Tenant *tenant = centre_required_tenant(centre, NULL);
    return tenant != NULL ? tenant->zone : zone_find("UTC", NULL);
}

bool centre_read_time(const Centre *centre, const char *flag, Instant *at, GError **error)
{
    return typed_time(centre->args, flag, centre_required_tenant(centre, NULL), at, error);
}

bool centre_read_phone(const Centre *centre, const char *flag, Phone *phone, GError **error)
{
    return typed_number(centre->args, flag, centre_required_tenant(centre, NULL), phone, error);
}

void centre_say_warning(const SetupWarning *warning, void *context G_GNUC_UNUSED)
{
    listing_say("Warning:   %s", warning->words);
}
