/* Tenants and providers that are set aside, services that wait, and refused events over quota. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    const char *subject; /* "tenants", "providers", "services" or "rejected events" */
    bool stops_work;
    const char *words; /* what is wrong, and what to do */
} Setback;

typedef void SetbackVisitor(const Setback *setback, void *context);

void setbacks_of_tenants(const Store *store, SetbackVisitor *visit, void *context);
/* `tenant_id` may be NULL, for all. */
MUST_USE bool setbacks_of_quota(Store *store, const char *tenant_id, SetbackVisitor *visit,
                                void *context, GError **error);
MUST_USE bool setbacks_list(Store *store, SetbackVisitor *visit, void *context, GError **error);
MUST_USE bool setbacks_measure(Store *store, Metrics *metrics, GError **error);

/* Why the provider is set aside, or NULL. */
char *setbacks_provider_problem(const Store *store, const char *name);
