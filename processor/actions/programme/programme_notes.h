/* What an operator should know after a programme or a mapping has changed. */
#pragma once

#include "processor/actions/action.h"

/* Lines that name the people and tokens of these tenants from whom a private programme is hidden.
 */
GPtrArray *programme_notes_on_access(Store *store, const Programme *programme,
                                     const GPtrArray *tenant_ids, GError **error);
MUST_USE bool programme_notes_say_access(Act *act, const Programme *programme,
                                         const GPtrArray *tenant_ids, GError **error);
/* That for each of a stored tenant's programmes, and what is amiss in its mapping and texts. */
MUST_USE bool programme_notes_say(Act *act, const char *tenant_id, GError **error);
