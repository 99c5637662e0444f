/* A ladder of follow-ups has been set, changed, or given to other services. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* Within STORE_RECONFIGURE(). It refuses a step beyond the days that one of these sites watches. */
MUST_USE bool change_ladders(Store *store, const GPtrArray *tenant_ids, const Steps *steps,
                             GError **error);
/* The same for a tenant that is about to replace `stored`, which may be NULL, if it has other
 * ladders. */
MUST_USE bool change_ladders_of(Store *store, const Tenant *stored, const Tenant *tenant,
                                GError **error);
