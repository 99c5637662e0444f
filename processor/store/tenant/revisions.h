/*
 * Each tenant's revision, by which a change to it concerns no other. A transaction takes no lock on
 * a tenant while it works. Before it commits, it checks that none that it looked up has changed.
 */
#pragma once

#include "processor/store/store.h"

#define LATEST_REVISION "(SELECT revision FROM tenant_revision WHERE tenant_id = '')"

/* Waits for other changes to these tenants, and counts them as looked up. */
MUST_USE bool revisions_lock(Store *store, const GPtrArray *tenant_ids, GError **error);
/* Loads again the tenants that have changed since this store read them. */
MUST_USE bool revisions_catch_up(Store *store, GError **error);

/*
 * The last step before a commit. It fails with ERROR_CONFLICT if a tenant that was looked up has
 * changed, and keeps them from changing until the commit. `changed` may be NULL, or else those
 * tenants are given the next revision.
 */
MUST_USE bool revisions_settle(Store *store, const GPtrArray *changed, GError **error);
/* The same step for a change to the whole centre, which may have added tenants. */
MUST_USE bool revisions_settle_centre(Store *store, GError **error);
