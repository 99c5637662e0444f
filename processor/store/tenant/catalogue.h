/* Tenants and providers: read whole into memory, and changed within STORE_RECONFIGURE(), or for
 * tenants alone STORE_RECONFIGURE_TENANTS(). */
#pragma once

#include "processor/rules/access/access.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

void catalogue_init(Store *store);
MUST_USE bool catalogue_load(Store *store, GError **error);
/* Reads only these again, and drops any that is gone. NULL is for catalogue_load(). */
MUST_USE bool catalogue_load_tenants(Store *store, const GPtrArray *ids, GError **error);

/*
 * A tenant that cannot be read is set aside: it is missing to all but these functions, and whatever
 * picks work from the database passes its rows over, so that they wait for it to be mended.
 */
#define SET_ASIDE_WORDS "the tenant %s is set aside: %s; mend it with `clinicwire tenant set`"
const Tenant *catalogue_set_aside(const Store *store, const char *id);
const Tenant *catalogue_any_tenant(const Store *store, const char *id, GError **error);
/* The first, for an unknown tenant. */
int catalogue_shard(const Store *store, const char *id);
/* Borrowed and sorted, with those that are set aside first. */
GPtrArray *catalogue_all_ids(const Store *store);
GPtrArray *catalogue_ids_covered(const Store *store, const Access *access);
/* The value for the place in these two conditions. */
Value catalogue_set_aside_ids(const Store *store);
#define NOT_SET_ASIDE " tenant_id NOT IN (?) "
/* For messages, which also wait for the events that came meanwhile: one may be a cancellation. */
#define IN_SERVICE                                                                     \
    NOT_SET_ASIDE "AND NOT EXISTS (SELECT 1 FROM rejected r WHERE r.awaits_tenant = 1" \
                  " AND r.tenant_id = message.tenant_id) "

/* ERROR_MISSING if there is none. */
const Tenant *catalogue_tenant(const Store *store, const char *id, GError **error);
const StoredProvider *catalogue_provider(const Store *store, const char *name, GError **error);
/* The ids of the tenants that list the provider, sorted and borrowed. */
GPtrArray *catalogue_users_of(const Store *store, const char *provider);
/* The Tenants that use it, borrowed. */
GPtrArray *catalogue_tenants_of_sender(const Store *store, const char *sender);

/* ERROR_MISSING if they name a provider that is not stored. */
MUST_USE bool catalogue_check_providers(const Store *store, const MessageRules *rules,
                                        GError **error);
/* The same for its providers and programmes. ERROR_USAGE if those would not fit in its terms. */
MUST_USE bool catalogue_check_names(const Store *store, const Tenant *tenant, GError **error);
/* ERROR_MISSING unless some tenant is in it. */
MUST_USE bool catalogue_check_group(const Store *store, const char *group, GError **error);
/* Adds or replaces. Its appointments are marked to be planned again if their plans may differ. */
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
/* Has the tenants that are set aside planned again once they are mended. */
MUST_USE bool catalogue_replan_set_aside(Store *store, GError **error);

/* Has the appointments of these tenants, or of all for NULL, planned again from the first. */
MUST_USE bool catalogue_want_replan(Store *store, const GPtrArray *tenant_ids, GError **error);
MUST_USE bool catalogue_note_new_ladders(Store *store, const GPtrArray *tenant_ids, GError **error);

/* For an entry of the journal's first version. It needs STORE_RECONFIGURE(). */
MUST_USE bool catalogue_restore_credentials(Store *store, const char *tenant_id, GBytes *sealed,
                                            GError **error);
