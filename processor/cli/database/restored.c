
#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/provisioning/logins.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/message/announcements.h"
#include "processor/store/sending/due.h"
#include "processor/transactions/database/keep_journal.h"
#include "processor/transactions/database/restore.h"

#include <inttypes.h>
#include <stdio.h>

static bool doubt_closures(Store *store, Instant moment, int64_t *marked, GError **error)
{
    /* Two days after its midnight, a day is over in every zone. */
    g_autoptr(GPtrArray) announcements = announcements_read_since(store, moment - 2 * DAY, error);
    for (guint i = 0; announcements != NULL && i < announcements->len; i++) {
        const Announcement *announcement = announcements->pdata[i];
        int64_t count = 0;
        if (announcement->day_was_closed &&
            !STORE_TRANSACT(store, error, restore_doubt_closure, &announcement->id, &count))
            return false;
        *marked += count;
    }
    return announcements != NULL;
}

/* This follows the replay, since a setting that comes back may have let messages go. */
static bool doubt_all(Store *store, Instant moment, RestoreDoubt doubt, int64_t *marked,
                      GError **error)
{
    g_autoptr(GPtrArray) ids =
        due_appointments_by(store, moment, doubt == DOUBT_NOTICES_TOO, error);
    for (guint start = 0; ids != NULL && start < ids->len; start += APPOINTMENT_BATCH) {
        g_autoptr(GPtrArray) slice = text_slice(ids, start, APPOINTMENT_BATCH);
        int64_t count = 0;
        progress_show("Appointments", start, ids->len);
        if (!STORE_TRANSACT(store, error, restore_doubt_batch, slice, doubt, &count))
            return false;
        *marked += count;
    }
    progress_end();
    return ids != NULL && STORE_TRANSACT(store, error, restore_end);
}

static bool restored(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    Instant moment = instant_now();
    if (centre == NULL || !centre_read_time(centre, "stopped-at", &moment, error))
        return false;
    if (moment > instant_now())
        return fail(error, ERROR_USAGE, "--stopped-at is in the future; give it with its offset");
    Store *store = centre->store;
    RestoreDoubt doubt = DOUBT_NOTHING;
    JournalKeeper keeper = {0};
    int64_t marked = 0;
    g_autoptr(Logins) logins = logins_open(store, error);
    if (logins == NULL || !STORE_RECONFIGURE(store, error, restore_begin, moment, &doubt) ||
        !keep_journal_once(store, &keeper, error) || !logins_grant_all(logins, error) ||
        !doubt_closures(store, moment, &marked, error) ||
        !doubt_all(store, moment, doubt, &marked, error))
        return fail_advising(error, "then run this again");
    g_autofree char *outcome = g_strdup_printf("%" PRId64 " messages may have been sent by %s",
                                               marked, instant_format(moment).text);
    printf("%s, and are now unknown.\n%" PRId64 " changes came back from the journal.\n"
           "Start the roles, if they are not running. Every site will be asked for a resync.\n",
           outcome, keeper.replayed);
    return audit_add(store, "restored", NULL, outcome, error);
}

const Command COMMAND_RESTORED = {
    .name = "restored",
    .summary = "Run this after restoring the database. Until then the centre sends nothing.\n"
               "What people entered since the backup comes back from the journal. What may have\n"
               "been sent becomes unknown, so nobody is reminded twice. Every site is resynced.",
    .example = "restored --stopped-at 2027-03-10T06:00Z",
    .flags = FLAGS({"stopped-at", "TIME", "When the last worker stopped (default: now)"}),
    .run = restored,
};
