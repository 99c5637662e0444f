/* Discharges, kept until their summaries are in object storage. */
#pragma once

#include "common/protocol/clinical.h"
#include "processor/store/store.h"

/* *event is NULL if it is stored already, erased or gone. */
MUST_USE bool discharges_read_unstored(Store *store, const ClinicalTask *task,
                                       ClinicalEvent **event, GError **error);
/* `problem` is NULL once it is stored. */
MUST_USE bool discharges_note_outcome(Store *store, const ClinicalTask *task, const char *problem,
                                      GError **error);
/* Rows of encounterId, tenantId, receivedAt, storedAt and problem, newest first. */
MUST_USE bool discharges_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                              GError **error);
