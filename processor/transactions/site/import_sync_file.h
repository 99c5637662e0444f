/* A sync file has come. It is stored whole, and then applied a part at a time. */
#pragma once

#include "common/base/spool.h"
#include "processor/store/store.h"

typedef struct {
    ClinicalTask task;
    int64_t events;
    bool is_new;
} Imported;

/*
 * Verifies it, and then stores it in transactions of its own, a part in each. One that was cut
 * short is finished by importing it again. With a `tenant_id`, it must be that tenant's.
 */
MUST_USE bool import_sync_file(Store *store, Spool *contents, const char *tenant_id,
                               Imported *imported, GError **error);
MUST_USE bool import_sync_file_part(Store *store, const ClinicalTask *task, bool *more,
                                    GError **error);
