/* What an operator should know after a programme or a mapping has changed. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* The staff tokens of these tenants from which a private programme is hidden. */
MUST_USE bool programme_notes_print_tokens(Store *store, const Programme *programme,
                                           const GPtrArray *tenant_ids, GError **error);
/* That for each of a stored tenant's programmes, and what is amiss in its mapping and texts. */
MUST_USE bool programme_notes_print(Store *store, const char *tenant_id, GError **error);
