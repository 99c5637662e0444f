/*
 * What a site is owed: its terms, a request for its whole state, or both. Each wish stands until
 * its commands are on the broker.
 */
#pragma once

#include "processor/rules/site/site.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

typedef struct {
    char *tenant_id; /* NULL if no site is owed anything */
    GBytes *terms;   /* the sealed command; or NULL */
    /* The sender sets this if it left the terms out, since the site has not read its queue. */
    bool terms_put_off;
    GPtrArray *uuids; /* of a resync; NULL if none is wanted */
    int64_t floor;
} SiteOrder;

void site_order_clear(SiteOrder *order);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SiteOrder, site_order_clear)

MUST_USE bool site_order_begin(Store *store, SiteOrder *order, GError **error);
MUST_USE bool site_order_end(Store *store, const SiteOrder *order, GError **error);

/* Seals a cancellation or terms with the key that the site has. A site with none gets it plain. */
GBytes *site_order_seal(const Tenant *tenant, const Site *site, GBytes *plain);
