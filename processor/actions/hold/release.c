#include "processor/actions/hold/release.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/hold/changes.h"
#include "processor/store/hold/clock_readings.h"
#include "processor/store/hold/holds.h"
#include "processor/transactions/progress.h"

bool release_hold_find(Store *store, const char *id, Hold *hold, GError **error)
{
    g_autoptr(GArray) holds = holds_read(store, error);
    for (guint i = 0; holds != NULL && i < holds->len; i++) {
        *hold = g_array_index(holds, Hold, i);
        if (hold->released || !text_alike(hold->id.text, id))
            continue;
        return hold->cause != HOLD_RESTORE ||
               fail(error, ERROR_INVALID,
                    "releasing it would repeat what has gone since the backup; %s",
                    hold_way_out(hold->cause));
    }
    return holds != NULL && fail(error, ERROR_MISSING,
                                 "there is no such hold, or it has lifted; see `clinicwire holds`");
}

static bool release(Store *store, Hold *hold, Progress *progress, GError **error)
{
    switch (hold->cause) {
    case HOLD_CLOCK:
        return clock_readings_note(store, instant_now(), CLOCK_CONFIRMED, error) &&
               clock_readings_dismiss_witnesses(store, error) && holds_lift(store, hold, error);
    case HOLD_MASS_CHANGE:
        if (!changes_accept(store, hold, APPOINTMENT_BATCH, &progress->count, error))
            return false;
        progress->more = progress->count == APPOINTMENT_BATCH;
        return progress->more || holds_lift(store, hold, error);
    default:
        hold->released = true;
        return holds_save(store, hold, error);
    }
}

static bool release_batch(Store *store, const Hold *found, Progress *progress, GError **error)
{
    *progress = (Progress){0};
    Hold hold = *found;
    return release(store, &hold, progress, error) &&
           (progress->more || audit_add(store, "holds release", text_or_null(hold.tenant_id),
                                        hold_cause_name(hold.cause), error));
}

bool release_hold(Store *store, const Hold *hold, GError **error)
{
    Progress progress = {0};
    int64_t done = 0;
    do {
        if (!STORE_TRANSACT(store, error, release_batch, hold, &progress))
            return fail_advising(error, "then run this again");
        done += progress.count;
        progress_show("Visits", done, hold->visits);
    } while (progress.more);
    progress_end();
    return true;
}
