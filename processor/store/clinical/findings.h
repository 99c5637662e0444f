/* Safety findings, and what they are found in. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    const char *tenant_id; /* interned */
    char subject[4 * UUID_LIMIT + 1];
    Instant since;
} OpenItem;

/* The hashes of the causes of those that are open. */
GPtrArray *findings_open_causes(Store *store, GError **error);
/* The task names it. The cause is unique, so two processes that run at once open one finding. */
MUST_USE bool findings_open(Store *store, const ClinicalTask *task, const char *kind,
                            const char *subject, const Id *cause, bool *is_new, GError **error);
MUST_USE bool findings_close(Store *store, const GPtrArray *causes, GError **error);
/* Orders that are pending, or else alerts that nobody has acknowledged, as OpenItems. */
GArray *findings_open_items(Store *store, bool orders, GError **error);

/* One try at sending a finding. */
typedef struct {
    char *words; /* NULL if it has been reported already, or has closed */
    int64_t number;
} FindingTry;

/* Notes it as reported, before it is sent: after a crash it may have gone, and is not repeated. */
MUST_USE bool findings_mark_reported(Store *store, const ClinicalTask *task, FindingTry *try,
                                     GError **error);
/* Takes that back, since this try surely sent nothing. */
MUST_USE bool findings_mark_unsent(Store *store, const ClinicalTask *task, int64_t try_number,
                                   GError **error);
/* Rows of id, tenantId, kind, subject, openedAt, reportedAt and closedAt, newest first. */
MUST_USE bool findings_list(Store *store, const char *tenant_id, bool all, int64_t limit,
                            RowSink sink, GError **error);
