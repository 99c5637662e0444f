#include "processor/transactions/tenant/remove_tenant.h"

#include "common/cli/listing.h"
#include "processor/store/database/erasure.h"
#include "processor/store/database/journal.h"
#include "processor/store/progress.h"

bool remove_tenant_begin(Store *store, const char *tenant_id, GError **error)
{
    const JournalEntry entry = {.kind = JOURNAL_REMOVE_TENANT, .tenant_id = tenant_id};
    return erasure_of_tenant_begin(store, tenant_id, error) && journal_add(store, &entry, error);
}

bool remove_tenant_finish(Store *store, const char *tenant_id, int64_t *erased, GError **error)
{
    Progress progress = {0};
    do {
        if (!STORE_TRANSACT(store, error, erasure_of_tenant_batch, tenant_id, &progress.count,
                            &progress.more))
            return false;
        *erased += progress.count;
        progress_show("Appointments erased", *erased, 0);
    } while (progress.more);
    progress_end();
    return STORE_RECONFIGURE(store, error, erasure_of_tenant_end, tenant_id);
}
