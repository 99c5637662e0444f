#include "processor/cli/commands.h"

#include "processor/cli/centre.h"
#include "processor/store/audit.h"
#include "processor/transactions/replan.h"

#include <inttypes.h>
#include <stdio.h>

static bool restored(const Invocation *call, GError **error)
{
    g_autoptr(Centre) centre = centre_open(call, error);
    Instant moment = instant_now();
    if (centre == NULL || !centre_read_time(centre, "stopped-at", &moment, error))
        return false;
    if (moment > instant_now())
        return fail(error, ERROR_USAGE, "--stopped-at is in the future; give it with its offset");
    int64_t marked = replan_after_restore(centre->store, moment, error);
    if (marked < 0)
        return fail_advising(error, "then run this again, before starting any role");
    g_autofree char *outcome = g_strdup_printf("%" PRId64 " messages may have been sent by %s",
                                               marked, instant_format(moment).text);
    printf("%s, and are now unknown.\nStart the roles. Every site will be asked for a resync.\n",
           outcome);
    return audit_add(centre->store, "restored", NULL, outcome, error);
}

const Command COMMAND_RESTORED = {
    .name = "restored",
    .summary = "Run this after restoring the database, before starting any role.\n"
               "What may have been sent since the backup becomes unknown, so that nobody is\n"
               "reminded twice, and every site is resynced.",
    .example = "restored --stopped-at 2027-03-10T06:00Z",
    .flags = FLAGS({"stopped-at", "TIME", "When the last worker stopped (default: now)"}),
    .run = restored,
};
