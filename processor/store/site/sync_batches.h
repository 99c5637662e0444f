/* Sync files from sites with no link, stored whole in parts until each part is applied. */
#pragma once

#include "common/protocol/sync_file.h"
#include "processor/store/store.h"

/* Adds the file's row if it has none. Until it is whole it is not listed, and nothing applies it.
 */
MUST_USE bool sync_batches_lock(Store *store, const SyncFile *file, bool *is_whole, GError **error);
MUST_USE bool sync_batches_add_part(Store *store, const SyncFile *file, int64_t number,
                                    GBytes *lines, GError **error);
/* It fails unless so many parts are there. */
MUST_USE bool sync_batches_mark_whole(Store *store, const SyncFile *file, int64_t parts,
                                      GError **error);
/* Deletes the batch's next part, and gives its lines. *lines stays NULL if none is left. */
MUST_USE bool sync_batches_take_part(Store *store, const ClinicalTask *task, GBytes **lines,
                                     GError **error);
MUST_USE bool sync_batches_count_rejected(Store *store, const char *id, int64_t rejected,
                                          GError **error);
MUST_USE bool sync_batches_mark_applied(Store *store, const char *id, GError **error);
/* Rows of batchId, tenantId, receivedAt, events, rejected and appliedAt, newest first. */
MUST_USE bool sync_batches_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                                GError **error);
