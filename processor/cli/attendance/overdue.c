
#include "processor/views/attendance/overdue.h"
#include "processor/cli/centre.h"

#define COLUMNS                                                                                  \
    "daysOverdue,appointmentUuid,patientName,patientIdentifier,phoneNumber,programme,textsSent," \
    "lastCall,lastCallAt,reason,nextVisitOn,phoneIsGuardians,supporterPhone"

static bool give_overdue(const Centre *centre, RowSink sink, GError **error)
{
    const OverdueFilter filter = {
        .tenant = centre_required_tenant(centre, error),
        .programme = args_flag(centre->args, "programme"),
        .with_called = args_switch(centre->args, "all"),
    };
    return filter.tenant != NULL && centre_check_programme(centre, error) &&
           overdue_list(centre->store, filter, sink, error);
}

const Command COMMAND_OVERDUE = {
    .name = "overdue",
    .summary = "List the patients who have missed a visit and are still missing, longest first.",
    .example = "overdue --tenant hospital-nairobi",
    .flags = FLAGS({"tenant", "ID", "The clinic"}, PROGRAMME_FLAG,
                   {"all", NULL, "Also those whom a call keeps off the list"}, JSON_FLAG, CSV_FLAG),
    LISTS(
        give_overdue, COLUMNS,
        "Nobody is known to be missing. `clinicwire report attendance` shows how much is unknown."),
};
