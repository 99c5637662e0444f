/* A tenant is removed, in steps that can be taken up again after any of them. */
#pragma once

#include "processor/store/store.h"

/* Within STORE_RECONFIGURE(). From here on it takes in nothing and sends nothing. */
MUST_USE bool remove_tenant_begin(Store *store, const char *tenant_id, GError **error);
/* Outside a transaction. *erased counts its appointments. */
MUST_USE bool remove_tenant_finish(Store *store, const char *tenant_id, int64_t *erased,
                                   GError **error);
