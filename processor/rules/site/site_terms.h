/* The terms that a site should have, from its tenant's settings and programmes. */
#pragma once

#include "common/protocol/terms.h"
#include "processor/rules/site/site.h"
#include "processor/rules/tenant/tenant.h"

/* The tenant's programmes must be resolved. */
Terms site_terms(const Tenant *tenant, const Site *site);
/*
 * Fails if the programmes that the tenant maps name more encounter types than terms can hold.
 * `programmes` has them by name. `changed` is NULL, or one that is about to replace its namesake.
 */
MUST_USE bool site_terms_check(const Tenant *tenant, GHashTable *programmes,
                               const Programme *changed, GError **error);
