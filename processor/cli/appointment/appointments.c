
#include "common/protocol/event.h"
#include "processor/cli/centre.h"
#include "processor/store/appointment/search.h"
#include "processor/store/programme/programmes.h"

typedef struct {
    const Store *store;
    RowSink sink;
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
    SINK_ROW(printing->sink, {"tenantId", as_text(row->tenant_id)},
             {"appointmentUuid", as_text(row->uuid)},
             {"status", as_text(event_shown_status(last, row->status))},
             {"startDateTime", as_time(row->start)}, {"lastEvent", as_text(event_type_name(last))},
             {"heardAt", as_time(row->heard_at)}, {"erased", as_bool(row->erased)},
             {"programme", as_text(programme)},
             {"attendance", as_text(attendance_name(attendance))});
}

static bool give_appointments(const Centre *centre, RowSink sink, GError **error)
{
    return search_appointments(centre->store, centre->tenant_id, centre->limit, print_row,
                               &(Printing){centre->store, sink}, error);
}

const Command COMMAND_APPOINTMENTS = {
    .name = "appointments",
    .summary = "List appointments as the centre has them.",
    .example = "appointments --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG, LIMIT_FLAG),
    LISTS(give_appointments, "tenantId,appointmentUuid,status,startDateTime,programme,attendance",
          "No appointments. `clinicwire status` shows whether sites are connected."),
};
