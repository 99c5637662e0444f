/* Programmes: read into memory with the tenants, and changed within STORE_RECONFIGURE(). */
#pragma once

#include "processor/rules/programme/programme.h"
#include "processor/store/store.h"

MUST_USE bool programmes_load(Store *store, GError **error);
/* ERROR_MISSING if there is none. */
const Programme *programmes_find(const Store *store, const char *name, GError **error);
/* The ids of the tenants that map a service to it, sorted and borrowed. */
GPtrArray *programmes_users(const Store *store, const char *name);
/* From an appointment's column. NULL if it is in none. */
const char *programmes_name_of_key(const Store *store, const char *tenant_id, int64_t key);
/* The name of one that lists the provider, or NULL. */
const char *programmes_using_provider(const Store *store, const char *provider);

MUST_USE bool programmes_save(Store *store, const Programme *programme, GError **error);
MUST_USE bool programmes_remove(Store *store, const char *name, GError **error);
