/* Changing stored tenants, for an action with CHANGES_TENANTS. */
#pragma once

#include "processor/actions/action.h"

/* Changes a copy, whose settings are then checked. It may be run more than once. */
typedef bool TenantEdit(Act *act, Tenant *tenant, GError **error);

/* A copy of the stored tenant, with the edit made. */
Tenant *tenant_edited(Act *act, const char *id, TenantEdit *edit, GError **error);
/* "key: old -> new; ...", or NULL if no setting differs from the stored one. */
char *tenant_describe_changes(const Store *store, const Tenant *tenant);
/* Adds or replaces the tenant, and has what changed audited. */
MUST_USE bool tenant_save(Act *act, const Tenant *tenant, GError **error);
/* Makes the edit to each of the Act's tenant_ids, and saves those that it changes. */
MUST_USE bool tenant_edit_each(Act *act, TenantEdit *edit, GError **error);

/* The parameter `on`, which must not be past. */
MUST_USE bool tenant_read_day(const Act *act, const Tenant *tenant, Instant *day, GError **error);
/* Closes that day. */
TenantEdit tenant_close_day;
