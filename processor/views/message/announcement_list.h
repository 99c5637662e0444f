/* Announcements, and how far each has got. */
#pragma once

#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

/* Latest day first. One that names a service may tell of a private programme. */
MUST_USE bool announcement_list(Store *store, const char *tenant_id, int64_t limit,
                                const Hidden *hidden, RowSink sink, GError **error);
