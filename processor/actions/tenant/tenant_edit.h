/* A tenant's settings change. Each of these is for STORE_RECONFIGURE(). */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* Adds or replaces the tenant, and notes what changed. */
MUST_USE bool tenant_save_audited(Store *store, const Tenant *tenant, const char *action,
                                  GError **error);
/* "key: old -> new; ...", or NULL if no setting differs from the stored one. */
char *tenant_describe_changes(const Store *store, const Tenant *tenant);

/* These leave it to the scheduler to plan the tenant's appointments again. */
MUST_USE bool change_tenant_paused(Store *store, const char *id, bool paused, GError **error);
MUST_USE bool change_tenant_day(Store *store, const char *id, Instant day, bool closed,
                                GError **error);
