/* Something that plans depend on has changed, so stored appointments are planned again. */
#pragma once

#include "processor/store/store.h"
#include "processor/transactions/progress.h"

/* Every tenant's appointments with this number. */
MUST_USE bool replan_phone(Store *store, const char *phone, GError **error);
/* One batch, of this tenant or any that needs it. Its place is stored, so anyone can carry on. */
MUST_USE bool replan_batch(Store *store, const char *tenant_id, Progress *progress, GError **error);
