#include "processor/views/site/setup_warnings.h"

#include "common/base/text.h"
#include "processor/providers/provider.h"
#include "processor/store/site/rejected_rows.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/programme/service_list.h"

#include <inttypes.h>

/* clang-format off */
static const Metric SET_ASIDE = {"clinicwire_set_aside", "Tenants and providers whose settings cannot be read."};
static const Metric NOT_KEPT = {"clinicwire_rejected_over_quota", "Refused events that were not kept."};
static const Metric UNMAPPED = {"clinicwire_services_unmapped", "Services that get no messages until they are mapped."};
/* clang-format on */

void setup_warnings_collect(const SetupWarning *warning, void *texts)
{
    g_ptr_array_add(texts, g_strdup(warning->words));
}

char *setup_warnings_provider_problem(const Store *store, const char *name)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Provider) provider =
        provider_from_stored(catalogue_provider(store, name, NULL), &problem);
    return provider == NULL && problem != NULL ? text_printable(problem->message) : NULL;
}

void setup_warnings_of_tenants(const Store *store, SetupWarningVisitor *visit, void *context)
{
    g_autoptr(GPtrArray) ids = text_sorted_keys(store->set_aside);
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_set_aside(store, ids->pdata[i]);
        g_autofree char *words = g_strdup_printf(SET_ASIDE_WORDS, tenant->id, tenant->problem);
        visit(&(SetupWarning){"tenants", true, .words = words}, context);
    }
}

static void setup_warnings_of_providers(const Store *store, SetupWarningVisitor *visit,
                                        void *context)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(store->providers);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *problem = setup_warnings_provider_problem(store, name);
        if (problem == NULL)
            continue;
        g_autofree char *words = g_strdup_printf(
            "the provider %s is set aside: %s; mend it with `clinicwire provider set`", name,
            problem);
        visit(&(SetupWarning){"providers", true, .words = words}, context);
    }
}

bool setup_warnings_of_quota(Store *store, const char *tenant_id, SetupWarningVisitor *visit,
                             void *context, GError **error)
{
    g_autoptr(GArray) overflows = rejected_rows_overflows(store, error);
    for (guint i = 0; overflows != NULL && i < overflows->len; i++) {
        const Overflow *overflow = &g_array_index(overflows, Overflow, i);
        if (tenant_id != NULL && !text_equal(tenant_id, overflow->tenant_id))
            continue;
        g_autofree char *words = g_strdup_printf(
            "%" PRId64 " refused events of %s were over rejected_quota and not kept, the last at "
            "%s; put the cause right, then run `rejected replay` and `tenant resync`",
            overflow->events,
            overflow->tenant_id[0] != '\0' ? overflow->tenant_id : "unknown tenants",
            instant_format(overflow->last_at).text);
        visit(&(SetupWarning){"rejected events", false, .words = words}, context);
    }
    return overflows != NULL;
}

bool setup_warnings_list(Store *store, SetupWarningVisitor *visit, void *context, GError **error)
{
    setup_warnings_of_tenants(store, visit, context);
    setup_warnings_of_providers(store, visit, context);
    return service_list_waiting(store, visit, context, error) &&
           setup_warnings_of_quota(store, NULL, visit, context, error);
}

static void count(const SetupWarning *warning, void *metrics)
{
    metrics_add(metrics, &SET_ASIDE, FIELDS({"kind", as_text(warning->subject)}), 1);
}

static void count_service(const SetupWarning *warning, void *metrics)
{
    metrics_add(metrics, &UNMAPPED, NULL, warning->stops_work);
}

bool setup_warnings_measure(Store *store, Metrics *metrics, GError **error)
{
    metrics_set(metrics, &SET_ASIDE, FIELDS({"kind", as_text("tenants")}), 0);
    metrics_set(metrics, &SET_ASIDE, FIELDS({"kind", as_text("providers")}), 0);
    setup_warnings_of_tenants(store, count, metrics);
    setup_warnings_of_providers(store, count, metrics);
    metrics_set(metrics, &NOT_KEPT, NULL, 0);
    g_autoptr(GArray) overflows = rejected_rows_overflows(store, error);
    for (guint i = 0; overflows != NULL && i < overflows->len; i++)
        metrics_add(metrics, &NOT_KEPT, NULL, (double)g_array_index(overflows, Overflow, i).events);
    metrics_set(metrics, &UNMAPPED, NULL, 0);
    return overflows != NULL && service_list_waiting(store, count_service, metrics, error);
}
