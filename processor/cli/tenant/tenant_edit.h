/* Changing a stored tenant: under the lock, on the audit list, and applied to what is stored. */
#pragma once

#include "processor/actions/tenant/tenant_edit.h"
#include "processor/cli/centre.h"

/* Changes a copy, whose settings are then checked. It may be run more than once. */
typedef bool TenantEdit(Tenant *tenant, const Args *args, GError **error);

/* For the tenant that the first argument names. `action` is the command's name. */
MUST_USE bool tenant_edit(const Centre *centre, const char *action, TenantEdit *edit,
                          GError **error);
/* The same for all of these tenants, or for none if one of them cannot take the change. */
MUST_USE bool tenant_edit_each(const Centre *centre, const GPtrArray *ids, const char *action,
                               TenantEdit *edit, GError **error);
/*
 * Prints what the edit would change, and saves nothing. Returns the ids that it suits, borrowed:
 * a tenant that is set aside or half removed is changed only by its own id.
 */
GPtrArray *tenant_edit_dry_run(const Centre *centre, const GPtrArray *ids, TenantEdit *edit,
                               GError **error);
/* Plans stored appointments again where settings have changed. NULL is for every tenant. */
MUST_USE bool tenant_finish_replanning(Store *store, const char *tenant_id, GError **error);
