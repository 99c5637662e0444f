/* The holds that are in force, for `holds`, `status`, `why` and the dashboard. */
#pragma once

#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

/*
 * Rows of id, tenantId, cause, since, messages, visits, stops, meaning and wayOut, oldest first.
 * With a `tenant_id`, its own and the centre's, and only its own messages are counted.
 */
MUST_USE bool hold_list(Store *store, const char *tenant_id, const Hidden *hidden, RowSink sink,
                        GError **error);
/* Rows of tenantId, phone, patients and allowed. */
MUST_USE bool hold_list_shared_phones(Store *store, const char *tenant_id, RowSink sink,
                                      GError **error);
