/* Looking at tenants: list and show. */

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/programme/service_list.h"
#include "processor/views/site/site_findings.h"

#include <stdio.h>

static bool list(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    g_autoptr(Listing) listing = listing_new(args_switch(args, "json"),
                                             "tenantId,state,timezone,region,providers,groups,name",
                                             "No tenants. Add one with `clinicwire tenant add`.");
    g_autoptr(GPtrArray) ids = catalogue_all_ids(centre->store);
    for (guint i = 0; i < ids->len && (centre->limit == 0 || i < centre->limit); i++) {
        const Tenant *tenant = catalogue_any_tenant(centre->store, ids->pdata[i], NULL);
        g_autoptr(GPtrArray) groups = text_split_list(tenant->groups);
        listing_add(
            listing,
            FIELDS({"tenantId", as_text(tenant->id)},
                   {"state", as_text(tenant_state(tenant, instant_now()))},
                   {"timezone", as_text(tenant->zone != NULL ? zone_name(tenant->zone) : NULL)},
                   {"region", as_text(tenant->region.text)},
                   {"providers", as_texts(tenant->rules.provider_names)},
                   {"groups", as_texts(groups)}, {"name", as_text(tenant_display_name(tenant))},
                   {"problem", as_text(tenant->problem)}));
    }
    listing_finish(listing);
    if (!args_switch(args, "json"))
        setup_warnings_of_tenants(centre->store, centre_say_warning, NULL);
    return true;
}

static bool list_warnings(Store *store, const Tenant *tenant, const Site *site,
                          SetupWarningVisitor *visit, void *context, GError **error)
{
    site_findings_list(site, true, visit, context);
    return service_list_warnings(store, tenant, visit, context, error);
}

static bool print_as_json(Store *store, const Tenant *tenant, const Site *site, const Field *fields,
                          GError **error)
{
    g_autoptr(Json) object = json_from_fields(fields);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    if (!service_list(store, tenant, json_put_rows(object, "services"), error) ||
        !list_warnings(store, tenant, site, setup_warnings_collect, warnings, error))
        return false;
    json_put(object, "warnings", as_texts(warnings));
    g_autofree char *line = json_format(object);
    puts(line);
    return true;
}

static bool print_for_people(Store *store, const Tenant *tenant, const Site *site,
                             const Field *fields, GError **error)
{
    listing_print_one(false, fields);
    putchar('\n');
    g_autoptr(Listing) services = listing_new(false, "service,programme,appointments,waiting,uuid",
                                              "It has sent no service yet.");
    if (!service_list(store, tenant, listing_sink(services), error))
        return false;
    listing_finish(services);
    return list_warnings(store, tenant, site, centre_say_warning, NULL, error);
}

static bool show(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    const Tenant *tenant =
        centre != NULL ? catalogue_any_tenant(centre->store, args_at(args, 0), error) : NULL;
    Site site;
    if (tenant == NULL || !sites_read_one(centre->store, tenant->id, &site, error))
        return false;
    g_autoptr(GArray) all = listing_with_settings(
        FIELDS({"tenantId", as_text(tenant->id)},
               {"state", as_text(tenant_state(tenant, instant_now()))},
               {"rotating", as_bool(tenant->credentials.next_password != NULL)},
               {"distribution", as_text(text_or_null(site.last.distribution))},
               {"returnDates", as_text(return_date_use_name(site.last.return_dates))}),
        tenant->settings);
    const Field *fields = &g_array_index(all, Field, 0);
    if (args_switch(args, "json"))
        return print_as_json(centre->store, tenant, &site, fields, error);
    return print_for_people(centre->store, tenant, &site, fields, error);
}

const Command COMMAND_TENANT_LIST = {
    .name = "tenant list",
    .summary = "List the clinics.",
    .example = "tenant list",
    .flags = FLAGS(JSON_FLAG, LIMIT_FLAG),
    .run = list,
};

const Command COMMAND_TENANT_SHOW = {
    .name = "tenant show",
    ONE_ARGUMENT("ID"),
    .summary = "Show a clinic's settings, and its services with their programmes.",
    .example = "tenant show hospital-nairobi",
    .flags = FLAGS(JSON_FLAG),
    .run = show,
};
