/* A tenant's services with their programmes, and what is amiss in its mapping. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"
#include "processor/views/site/setup_warnings.h"

/* Rows of service, uuid, programme, mappedAs, waiting and appointments, in order of name. */
MUST_USE bool service_list(Store *store, const Tenant *tenant, RowSink sink, GError **error);
/* Its mappings that match no service, and its services that wait for one. */
MUST_USE bool service_list_warnings(Store *store, const Tenant *tenant, SetupWarningVisitor *visit,
                                    void *context, GError **error);
MUST_USE bool service_list_any_waits(Store *store, const Tenant *tenant, bool *waits,
                                     GError **error);
/* Every tenant's services that wait, and the private or silent mappings that match nothing. */
MUST_USE bool service_list_waiting(Store *store, SetupWarningVisitor *visit, void *context,
                                   GError **error);
