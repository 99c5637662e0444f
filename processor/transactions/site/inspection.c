#include "processor/transactions/site/inspection.h"

#include "common/base/text.h"
#include "common/protocol/envelope.h"
#include "processor/store/tenant/catalogue.h"

static GBytes *unseal(const Tenant *tenant, const Arrival *arrival, GError **error)
{
    if (envelope_is_sealed(arrival->body))
        return envelope_open(tenant->credentials.keys, arrival->routing_key, arrival->body, error);
    if (tenant->sealing != SEALING_REQUIRED)
        return g_bytes_ref(arrival->body);
    error_set(error, ERROR_INVALID, "envelope: this tenant requires sealing, and it is plain");
    return NULL;
}

static bool inspect_clinical(GBytes *plain, Inspection *inspection, GError **error)
{
    ClinicalType type = clinical_type_from_name(inspection->route.event);
    if (type == CLINICAL_NONE)
        return fail(error, ERROR_INVALID,
                    "eventType: the routing key must end in CRITICAL_RESULT, DISCHARGE, "
                    "ORDER_PENDING or ORDER_CLOSED");
    if (!tenant_check_workflow(inspection->tenant, clinical_workflow(type), error))
        return false;
    inspection->clinical = clinical_event_parse(plain, inspection->route.tenant, type, error);
    return inspection->clinical != NULL;
}

/* The tenant is the routing key's, which the broker checked against the login. Never the body's. */
static bool inspect(const Store *store, const Arrival *arrival, Inspection *inspection,
                    GError **error)
{
    const Route *route = &inspection->route;
    if (arrival->refusal != NULL)
        return fail(error, ERROR_INVALID, "%s", arrival->refusal);
    if (!routing_key_parse(arrival->routing_key, &inspection->route, error))
        return false;
    inspection->tenant = catalogue_tenant(store, route->tenant, NULL);
    const Tenant *set_aside = catalogue_set_aside(store, route->tenant);
    if (set_aside != NULL)
        return fail(error, ERROR_INVALID,
                    "tenantId: the tenant is set aside, and this is replayed once it is mended: %s",
                    set_aside->problem);
    if (arrival->unstorable != NULL)
        return fail(error, ERROR_INVALID, "storing: %s; put that right, then replay this",
                    arrival->unstorable);
    if (inspection->tenant == NULL)
        return fail(error, ERROR_INVALID, "tenantId: unknown tenant; add it, then replay this");
    if (arrival->dead_lettered)
        return fail(error, ERROR_INVALID,
                    "delivery: the broker gave it up after many tries; replay it");
    g_autoptr(GBytes) plain = unseal(inspection->tenant, arrival, error);
    if (plain == NULL)
        return false;
    if (route->is_clinical)
        return inspect_clinical(plain, inspection, error);
    if (text_alike(route->event, ROUTING_HEARTBEAT)) {
        inspection->is_heartbeat = heartbeat_parse(plain, &inspection->heartbeat, error);
        return inspection->is_heartbeat;
    }
    if (text_alike(route->event, ROUTING_DECLINED)) {
        inspection->is_declining = declining_parse(plain, &inspection->declining, error);
        return inspection->is_declining;
    }
    EventType type = event_type_from_name(route->event);
    if (type == EVENT_UNSTATED)
        return fail(error, ERROR_INVALID,
                    "eventType: the routing key must end in CREATED, UPDATED, CANCELLED or VOIDED");
    inspection->event = event_parse(plain, route->tenant, type, error);
    return inspection->event != NULL;
}

void arrival_inspect(const Store *store, const Arrival *arrival, Inspection *inspection)
{
    *inspection = (Inspection){0};
    inspect(store, arrival, inspection, &inspection->refusal);
}

void inspection_clear(Inspection *inspection)
{
    event_free(inspection->event);
    clinical_event_free(inspection->clinical);
    g_clear_error(&inspection->refusal);
}

GBytes *arrival_readable_body(const Store *store, const Arrival *arrival)
{
    Route route;
    const Tenant *tenant = routing_key_parse(arrival->routing_key, &route, NULL)
                               ? catalogue_any_tenant(store, route.tenant, NULL)
                               : NULL;
    GBytes *plain = tenant != NULL ? unseal(tenant, arrival, NULL) : NULL;
    return plain != NULL ? plain : g_bytes_ref(arrival->body);
}
