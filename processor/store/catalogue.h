/* Tenants and providers: read whole into memory, and changed within STORE_RECONFIGURE(). */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

void catalogue_init(Store *store);
MUST_USE bool catalogue_load(Store *store, GError **error);

/* ERROR_MISSING if there is none. */
const Tenant *catalogue_tenant(const Store *store, const char *id, GError **error);
const StoredProvider *catalogue_provider(const Store *store, const char *name, GError **error);
/* The ids of the tenants that list the provider, sorted and borrowed. */
GPtrArray *catalogue_users_of(const Store *store, const char *provider);
/* The Tenants that use it, borrowed. */
GPtrArray *catalogue_tenants_of_sender(const Store *store, const char *sender);

/* Adds or replaces. If the settings differ, its appointments are marked to be planned again. */
MUST_USE bool catalogue_save_tenant(Store *store, const Tenant *tenant, GError **error);
/* Only commands read this mark, so it needs no STORE_RECONFIGURE(). */
MUST_USE bool catalogue_mark_provisioned(Store *store, const char *tenant_id, GError **error);
MUST_USE bool catalogue_save_provider(Store *store, const StoredProvider *provider, GError **error);
MUST_USE bool catalogue_remove_provider(Store *store, const char *name, GError **error);

typedef struct {
    char tenant_id[TENANT_ID_LIMIT + 1];
    Id after; /* the last appointment that is done */
} ReplanPlace;

/* Locks a tenant that is being planned again: this one, or any. *place is empty if there is none.
 */
MUST_USE bool catalogue_lock_replan(Store *store, const char *tenant_id, ReplanPlace *place,
                                    GError **error);
/* `after` is NULL once it is done. */
MUST_USE bool catalogue_save_replan(Store *store, const char *tenant_id, const char *after,
                                    GError **error);
