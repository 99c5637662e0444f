/* Safety findings. Each opens when its cause is first seen, and closes when that has gone. */
#pragma once

#include "processor/store/store.h"

StoreWork reconciliation_run;

/* Notes it as reported, and ends its task. *words stays NULL if it has been already, or has closed.
 */
MUST_USE bool reconciliation_report(Store *store, const ClinicalTask *task, char **words,
                                    GError **error);

/* Rows of id, tenantId, kind, subject, openedAt, reportedAt and closedAt, newest first. */
MUST_USE bool reconciliation_list(Store *store, const char *tenant_id, bool all, int64_t limit,
                                  RowSink sink, GError **error);
