/* overdue, and call. */
#include "processor/cli/commands.h"

#include "common/cli/listing.h"
#include "processor/actions/attendance/calls.h"
#include "processor/cli/centre.h"
#include "processor/store/programme/programmes.h"
#include "processor/views/attendance/overdue.h"

#include <stdio.h>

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

static bool record(const Args *args, GError **error)
{
    const CallReport report = {args_at(args, 0), args_required_flag(args, "outcome", error),
                               args_flag(args, "on"), args_flag(args, "note")};
    g_autoptr(Centre) centre = report.outcome != NULL ? centre_open(args, error) : NULL;
    Instant until = NEVER;
    if (centre == NULL || centre_required_tenant(centre, error) == NULL ||
        !STORE_TRANSACT(centre->store, error, record_call, centre->tenant_id, NULL, &report,
                        &until))
        return false;
    if (until == INSTANT_MAX)
        puts("Recorded. The patient is off the overdue list. If that was a slip, record the right "
             "outcome.");
    else if (until > instant_now())
        printf("Recorded. The patient is off the overdue list until %s.\n",
               zone_format(centre_zone(centre), until).text);
    else
        puts("Recorded.");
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

const Command COMMAND_CALL = {
    .name = "call",
    ONE_ARGUMENT("APPOINTMENT_UUID"),
    .summary = "Record what came of ringing a patient. The newest call overrules the others.\n"
               "Outcomes: will_come, no_answer, call_later, wrong_number, already_came,\n"
               "transferred, declined and died.",
    .example = "call 6f1d2c3a --tenant hospital-nairobi --outcome will_come --on 2027-03-15",
    .flags = FLAGS({"tenant", "ID", "The clinic"}, {"outcome", "OUTCOME", "What the patient said"},
                   {"on", "DATE", "When they will come, or when to call again"},
                   {"note", "TEXT", "For colleagues"}),
    .run = record,
};
