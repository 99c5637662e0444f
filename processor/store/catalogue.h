/* Tenants and providers: read whole into memory, and changed within store_reconfigure(). */
#pragma once

#include "processor/rules/contact/contact.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* What all roles know of a provider. Only providers/ reads its settings. */
typedef struct {
    char *name;
    char *type;
    bool by_email;
    bool idempotent;
    bool takes_replies;
    char *sender; /* what patients see and answer; providers may share one */
    GBytes *settings;
} StoredProvider;

void catalogue_init(Store *store);
MUST_USE bool catalogue_load(Store *store, GError **error);

/* ERROR_MISSING if there is none. */
const Tenant *catalogue_tenant(const Store *store, const char *id, GError **error);
const StoredProvider *catalogue_provider(const Store *store, const char *name, GError **error);
/* The ids of the tenants that list the provider, sorted and borrowed. */
GPtrArray *catalogue_users_of(const Store *store, const char *provider);
bool catalogue_uses_sender(const Store *store, const Tenant *tenant, const char *sender);
/* The Tenants that do, borrowed. */
GPtrArray *catalogue_tenants_of_sender(const Store *store, const char *sender);

/* The tenant's providers that can reach the patient, in order, beginning at `from` if it is one. */
GPtrArray *catalogue_route(const Store *store, const Tenant *tenant, const Contact *contact,
                           const char *from);

/* Adds or replaces. If the settings differ, its appointments are marked to be planned again. */
MUST_USE bool catalogue_save_tenant(Store *store, const Tenant *tenant, GError **error);
/* Only commands read this mark, so it needs no store_reconfigure(). */
MUST_USE bool catalogue_mark_provisioned(Store *store, const char *tenant_id, GError **error);
MUST_USE bool catalogue_save_provider(Store *store, const StoredProvider *provider, GError **error);
MUST_USE bool catalogue_remove_provider(Store *store, const char *name, GError **error);
