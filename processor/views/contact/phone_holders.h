/* The patients whom an opt-out of one number would stop. */
#pragma once

#include "processor/store/access/hidden.h"

/*
 * Rows of tenantId, patientName and patientIdentifier. ERROR_INVALID if there are none and the
 * number is not a valid one, since it has then been mistyped. `tenant_id` may be NULL.
 */
MUST_USE bool phone_holders_list(Store *store, const char *tenant_id, const Hidden *hidden,
                                 Phone phone, RowSink sink, GError **error);
