/* Naming every tenant lets an index that begins with the tenant serve the whole centre. */
#pragma once

#include "processor/store/store.h"

/* That id, or with NULL every tenant's. They are borrowed. */
GPtrArray *tenant_scope(const Store *store, const char *tenant_id);
