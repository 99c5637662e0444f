#include "processor/cli/commands.h"

#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/views/attendance/overdue.h"

#define COLUMNS                                                                                  \
    "daysOverdue,appointmentUuid,patientName,patientIdentifier,phoneNumber,programme,textsSent," \
    "lastCall,lastCallAt,reason"

static bool overdue(const Args *args, GError **error)
{
    g_autoptr(Listing) listing = centre_table_or_csv(
        args, COLUMNS,
        "Nobody is known to be missing. `clinicwire report attendance` shows how much is unknown.",
        error);
    g_autoptr(Centre) centre = listing != NULL ? centre_open(args, error) : NULL;
    const OverdueFilter filter = {
        .tenant = centre != NULL ? centre_required_tenant(centre, error) : NULL,
        .programme = args_flag(args, "programme"),
        .with_called = args_switch(args, "all"),
    };
    if (filter.tenant == NULL || !centre_check_programme(centre, error) ||
        !overdue_list(centre->store, filter, listing_sink(listing), error))
        return false;
    listing_finish(listing);
    return true;
}

const Command COMMAND_OVERDUE = {
    .name = "overdue",
    .summary = "List the patients who have missed a visit and are still missing, longest first.",
    .example = "overdue --tenant hospital-nairobi",
    .flags = FLAGS({"tenant", "ID", "The clinic"}, PROGRAMME_FLAG,
                   {"all", NULL, "Also those whom a call keeps off the list"}, JSON_FLAG, CSV_FLAG),
    .run = overdue,
};
