/* Sync files from sites with no link, stored whole in parts until each part is applied. */
#pragma once

#include "common/protocol/sync_file.h"
#include "processor/store/store.h"

#define SYNC_PART_BYTES ((size_t)256 * 1024)

/* A file that has been added before changes nothing. */
MUST_USE bool sync_batches_add(Store *store, const SyncFile *file, bool *is_new, GError **error);
/* Deletes the batch's next part, and gives its lines. *lines stays NULL if none is left. */
MUST_USE bool sync_batches_take_part(Store *store, const ClinicalTask *task, GBytes **lines,
                                     GError **error);
MUST_USE bool sync_batches_count_rejected(Store *store, const char *id, int64_t rejected,
                                          GError **error);
MUST_USE bool sync_batches_mark_applied(Store *store, const char *id, GError **error);
/* Rows of batchId, tenantId, receivedAt, events, rejected and appliedAt, newest first. */
MUST_USE bool sync_batches_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                                GError **error);
