#include "processor/views/programme/service_list.h"

#include "common/base/text.h"
#include "processor/store/programme/services.h"
#include "processor/store/tenant/catalogue.h"

/* The service has had a newer name since, or has come with its uuid. */
static bool is_outdated(const GPtrArray *seen, guint index)
{
    const Service *service = seen->pdata[index];
    for (guint i = 0; i < index; i++) {
        const Service *newer = seen->pdata[i];
        if (service->uuid != NULL ? text_equal(newer->folded_uuid, service->folded_uuid)
                                  : text_equal(newer->folded_name, service->folded_name))
            return true;
    }
    return false;
}

static int by_name(const void *a, const void *b)
{
    return g_strcmp0((*(const Service *const *)a)->folded_name,
                     (*(const Service *const *)b)->folded_name);
}

bool service_list(Store *store, const Tenant *tenant, RowSink sink, GError **error)
{
    g_autoptr(GPtrArray) seen = services_read(store, tenant->id, error);
    g_autoptr(GHashTable) counts =
        seen != NULL ? services_count_appointments(store, tenant->id, error) : NULL;
    if (counts == NULL)
        return false;
    g_autoptr(GPtrArray) sorted = text_slice(seen, 0, seen->len);
    g_ptr_array_sort(sorted, by_name);
    for (guint i = 0; i < sorted->len; i++) {
        const Service *service = sorted->pdata[i];
        int64_t key = services_key(store, tenant->id, service->uuid, service->name);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, &key));
        guint age = 0;
        g_ptr_array_find(seen, service, &age);
        if (service->is_assumed || (count == 0 && is_outdated(seen, age)))
            continue;
        Placement placement = service_place(service, tenant, seen);
        SINK_ROW(
            sink, {"service", as_text(service->name)}, {"uuid", as_text(service->uuid)},
            {"programme", as_text(programme_name(placement.programme))},
            {"mappedAs", as_text(placement.mapping != NULL ? placement.mapping->service : NULL)},
            {"returnDates", as_bool(service->is_return_date)},
            {"waiting", as_bool(placement.awaits_mapping)}, {"appointments", as_int(count)});
    }
    return true;
}

static void say_waiting(const Tenant *tenant, const GPtrArray *seen, SetupWarningVisitor *visit,
                        void *context)
{
    for (guint i = 0; i < seen->len; i++) {
        const Service *service = seen->pdata[i];
        if (!service_waits(service, tenant, seen))
            continue;
        const Programme *lacking =
            service->is_return_date ? service_programme_without_form(tenant, seen) : NULL;
        g_autofree char *why = lacking == NULL
                                   ? g_strdup("")
                                   : g_strdup_printf(", because its return dates may be those of "
                                                     "the programme %s, to which no form is mapped",
                                                     lacking->name);
        g_autofree char *words = g_strdup_printf(
            "the %sservice \"%s\" of %s gets no messages until it is mapped%s; add it to `tenant "
            "set "
            "%s --programmes`, with a programme or " NO_PROGRAMME,
            service->is_new ? "new " : "", service->name != NULL ? service->name : service->uuid,
            tenant->id, why, tenant->id);
        visit(&(SetupWarning){"services", true, .words = words}, context);
    }
}

static void say_unmatched(const Tenant *tenant, const GPtrArray *seen, bool harmless_too,
                          SetupWarningVisitor *visit, void *context)
{
    for (guint i = 0; i < tenant->mappings->len; i++) {
        const Mapping *mapping = tenant->mappings->pdata[i];
        MappingMatch match = service_match(mapping, tenant, seen);
        if (match == MATCH_FOUND || match == MATCH_ABSENT ||
            (match == MATCH_HARMLESS && !harmless_too))
            continue;
        g_autoptr(GString) words = g_string_new(NULL);
        g_string_printf(words, "the mapping \"%s = %s\" matches no service that %s has sent so far",
                        mapping->service, mapping->programme, tenant->id);
        if (match == MATCH_HARMLESS)
            g_string_append(words, "; check its spelling");
        else
            g_string_append_printf(
                words,
                ", so %s; replace it with the clinic's own name for the service, or if it has "
                "none, or it is a form whose return dates are not read yet, add it to `tenant set "
                "%s --absent-services`",
                match == MATCH_DOUBTFUL ? "its unmapped services wait"
                                        : "those patients may be shown and texted like any others",
                tenant->id);
        visit(&(SetupWarning){"services", false, .words = words->str}, context);
    }
}

bool service_list_warnings(Store *store, const Tenant *tenant, SetupWarningVisitor *visit,
                           void *context, GError **error)
{
    g_autoptr(GPtrArray) seen = services_read(store, tenant->id, error);
    if (seen == NULL)
        return false;
    say_unmatched(tenant, seen, true, visit, context);
    g_autofree char *full = g_strdup_printf(
        "%s has sent %d services, and further ones are not listed", tenant->id, SERVICE_LIMIT);
    if (seen->len >= SERVICE_LIMIT)
        visit(&(SetupWarning){"services", false, .words = full}, context);
    say_waiting(tenant, seen, visit, context);
    return true;
}

bool service_list_any_waits(Store *store, const Tenant *tenant, bool *waits, GError **error)
{
    g_autoptr(GPtrArray) seen = services_read(store, tenant->id, error);
    *waits = seen != NULL && service_any_waits(tenant, seen);
    return seen != NULL;
}

bool service_list_waiting(Store *store, SetupWarningVisitor *visit, void *context, GError **error)
{
    g_autoptr(GPtrArray) ids = services_tenants_to_review(store, error);
    for (guint i = 0; ids != NULL && i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(store, ids->pdata[i], NULL);
        if (tenant == NULL)
            continue;
        g_autoptr(GPtrArray) seen = services_read(store, tenant->id, error);
        if (seen == NULL)
            return false;
        say_unmatched(tenant, seen, false, visit, context);
        say_waiting(tenant, seen, visit, context);
    }
    return ids != NULL;
}
