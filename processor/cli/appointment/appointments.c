#include "processor/cli/commands.h"

#include "common/cli/listing.h"
#include "common/protocol/event.h"
#include "processor/cli/centre.h"
#include "processor/store/appointment/search.h"
#include "processor/store/programme/programmes.h"

typedef struct {
    const Store *store;
    Listing *listing;
} Printing;

static void print_row(const AppointmentRow *row, void *context)
{
    const Printing *printing = context;
    const char *programme =
        programmes_name_of_key(printing->store, row->tenant_id, row->programme_key);
    EventType last = event_type_of_precedence(row->precedence);
    /* What was erased before attendance was kept has none stored. */
    bool is_unjudged = row->attendance == ATTENDANCE_NONE && last != EVENT_VOIDED;
    Attendance attendance = is_unjudged ? ATTENDANCE_UNKNOWN : row->attendance;
    listing_add(
        printing->listing,
        FIELDS({"tenantId", as_text(row->tenant_id)}, {"appointmentUuid", as_text(row->uuid)},
               {"status", as_text(event_shown_status(last, row->status))},
               {"startDateTime", as_time(row->start)},
               {"lastEvent", as_text(event_type_name(last))}, {"heardAt", as_time(row->heard_at)},
               {"erased", as_bool(row->erased)}, {"programme", as_text(programme)},
               {"attendance", as_text(attendance_name(attendance))}));
}

static bool appointments(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_autoptr(Listing) listing =
        listing_new(args_switch(args, "json"),
                    "tenantId,appointmentUuid,status,startDateTime,programme,attendance",
                    "No appointments. `clinicwire status` shows whether sites are connected.");
    if (centre == NULL ||
        !search_appointments(centre->store, centre->tenant_id, centre->limit, print_row,
                             &(Printing){centre->store, listing}, error))
        return false;
    listing_finish(listing);
    return true;
}

const Command COMMAND_APPOINTMENTS = {
    .name = "appointments",
    .summary = "List appointments as the centre has them.",
    .example = "appointments --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG, LIMIT_FLAG),
    .run = appointments,
};
