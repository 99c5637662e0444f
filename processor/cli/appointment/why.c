
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/rules/appointment/booking.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/text/compose.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/hold/holds.h"
#include "processor/store/patient/looks.h"
#include "processor/views/appointment/timeline.h"
#include "processor/views/programme/rule_sources.h"

static void print_line(void *context, const Field *line)
{
    const char **section = context;
    if (*section != field_named(line, "section").text) {
        *section = field_named(line, "section").text;
        listing_say("  %s:", *section);
    }
    listing_say("    %*s%s  %s", 2 * (int)field_named(line, "depth").number, "",
                field_named(line, "localTime").text, field_named(line, "text").text);
}

static void print_rule(void *context G_GNUC_UNUSED, const Field *rule)
{
    listing_say("    %s: %s (from the %s)", field_named(rule, "rule").text,
                field_named(rule, "value").text, field_named(rule, "from").text);
}

static void explain_programme(const Appointment *appointment)
{
    const Programme *programme = appointment->placement.programme;
    if (programme == NULL) {
        if (appointment->tenant->mappings->len > 0 && appointment->retention_stage == RETAIN_ALL)
            listing_say("  Programme: none, so the tenant's own rules hold");
        return;
    }
    listing_say("  Programme: %s%s, since the tenant maps \"%s\" to it", programme->name,
                programme->is_private ? " (private)" : "", appointment->placement.mapping->service);
    const Trial *trial = appointment->placement.trial;
    if (trial != NULL)
        listing_say("    in the trial %s, the arm %s sets its reminders and follow-ups",
                    trial->name, trial->arms[appointment->placement.arm].programme);
    rule_sources_list(appointment->tenant, programme, (RowSink){print_rule, NULL});
    const Template *text = compose_choose(appointment, kind_name(KIND_REMINDER));
    listing_say("    the reminder's text: in %s (from the %s)", text->language,
                rule_sources_of_text(appointment->tenant, programme, text));
}

static const char *why_unknown(const Appointment *appointment)
{
    if (appointment->retention_stage != RETAIN_ALL)
        return "its details were erased first";
    if (appointment->facts.time_in_doubt)
        return "its time is in doubt";
    if (attendance_last_day_end(appointment) > attendance_watch_end(appointment))
        return "it lasts for longer than its site watches it";
    if (appointment->evidence.day_is_thin)
        return "almost nobody is recorded as coming that day, so the data is not in yet";
    if (!appointment->facts.watched)
        return "its source does not report visits, and its status says nothing";
    return appointment->verdict.awaits_read != NEVER ? "the site has not been read since"
                                                     : "it was never a firm booking";
}

/* NULL where the attendance speaks for itself. */
static const char *why_attendance(const Appointment *appointment)
{
    const Facts *facts = &appointment->facts;
    Attendance attendance = appointment->verdict.attendance;
    if (attendance == ATTENDANCE_UNKNOWN)
        return why_unknown(appointment);
    if (appointment->retention_stage != RETAIN_ALL)
        return NULL;
    switch (attendance) {
    case ATTENDANCE_DIED:
        return facts->patient_state == PATIENT_DECEASED ? "OpenMRS has the patient's death"
                                                        : "a call said so";
    case ATTENDANCE_TRANSFERRED:
        return facts->exited_on != NEVER ? "OpenMRS has the patient's exit from care"
                                         : "a call said so";
    case ATTENDANCE_CAME_ELSEWHERE:
        return facts->on_ward ? reason_in_words(REASON_ON_WARD)
                              : "a call found that the patient had already come";
    default:
        return NULL;
    }
}

static void explain_miss(const Appointment *appointment)
{
    if (appointment->facts.came_on != NEVER)
        listing_say("  The patient came on %s, but had none of the encounters that count.",
                    day_format(appointment->facts.came_on).text);
    if (appointment->evidence.next_day != NEVER)
        listing_say("  The visit on %s was already booked, so it does not make up for this one.",
                    day_format(appointment->evidence.next_day).text);
    if (appointment->rules->follow_up.count == 0 || follow_up_has_ladder(appointment))
        return;
    listing_say("  It is not followed up by text: %s.",
                appointment->untraced
                    ? "an earlier release took it for rebooked"
                    : "it fell due before follow-up was on, or before its site was first read");
}

static void explain_attendance(const Appointment *appointment)
{
    Attendance attendance = appointment->verdict.attendance;
    Instant came_on = attendance_came_on(appointment);
    const char *cause = why_attendance(appointment);
    if (booking_last_day(appointment) > booking_first_day(appointment))
        listing_say("  Last day: %s", day_format(booking_last_day(appointment)).text);
    if (cause != NULL)
        listing_say("  Attendance: %s, because %s", attendance_name(attendance), cause);
    else if (came_on != NEVER &&
             (attendance == ATTENDANCE_CAME || attendance == ATTENDANCE_CAME_LATE))
        listing_say("  Attendance: %s, on %s", attendance_name(attendance),
                    day_format(came_on).text);
    else if (attendance != ATTENDANCE_NONE)
        listing_say("  Attendance: %s", attendance_name(attendance));
    if (attendance_counts_own_care(appointment))
        listing_say("  Encounters that count: %s (any visit counts if the site has none of them)",
                    appointment->placement.programme->encounters);
    if (attendance == ATTENDANCE_MISSED && appointment->retention_stage == RETAIN_ALL)
        explain_miss(appointment);
}

static bool explain(const Appointment *appointment, void *store, GError **error)
{
    const char *status =
        event_shown_status(appointment_last_event(appointment), appointment->facts.status);
    listing_say("Appointment %s at %s", appointment->uuid, appointment->tenant->id);
    listing_say("  Start: %s (times are in %s)", booking_shown_start(appointment).text,
                zone_name(appointment->tenant->zone));
    listing_say("  Status: %s", status != NULL ? status : "none given");
    if (visit_time_is_remote(appointment))
        listing_say("  It is remote.");
    explain_programme(appointment);
    if (appointment->contact.is_guardian)
        listing_say("  Number: a parent's or guardian's, since the child has none");
    explain_attendance(appointment);
    Reason why_not = eligibility_of(appointment);
    if (why_not != REASON_NONE)
        listing_say("  No reminder goes now, because %s.", reason_in_words(why_not));

    g_auto(Doubts) doubts = {0};
    if (!holds_read_doubts(store, &doubts, error))
        return false;
    const Hold *hold = doubts_about(&doubts, appointment);
    if (hold != NULL)
        listing_say("  Time in doubt: hold %s (%s) keeps its messages, because %s.", hold->id.text,
                    hold_cause_name(hold->cause), reason_in_words(hold_reason(hold->cause)));
    const char *section = NULL;
    const TimelineSinks sinks = {.sentences = {print_line, &section}};
    return timeline_list(store, appointment, NULL, sinks, error);
}

static GPtrArray *find(const Centre *centre, GError **error)
{
    Phone phone;
    if (!centre_read_phone(centre, "phone", &phone, error))
        return NULL;
    const Search search = {
        .tenant_id = centre->tenant_id,
        .uuid = args_at(centre->args, 0),
        .patient = args_flag(centre->args, "patient"),
        .phone = phone.text[0] != '\0' ? phone.text : NULL,
        .whole_patient = args_flag(centre->args, "patient") != NULL,
    };
    if (search.patient != NULL && centre_required_tenant(centre, error) == NULL)
        return NULL;
    if ((search.uuid != NULL) + (search.patient != NULL) + (search.phone != NULL) == 1)
        return search_appointment_ids(centre->store, &search, error);
    error_set(error, ERROR_USAGE, "give one of an appointment's uuid, --phone and --patient");
    return NULL;
}

static bool why(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_autoptr(GPtrArray) ids = centre != NULL ? find(centre, error) : NULL;
    if (ids == NULL)
        return false;
    if (ids->len == 0)
        return fail(error, ERROR_MISSING,
                    "the centre has no such appointment, or its patient's details have been "
                    "erased; `clinicwire status` shows whether the site is behind, and "
                    "`clinicwire rejected list` what was refused");
    g_autoptr(Looks) looks = looks_new(centre->store, "why");
    for (guint i = 0; i < ids->len; i++)
        looks_add_visit(looks, ids->pdata[i]);
    return looks_save(looks, error) &&
           appointments_read_each(centre->store, ids, explain, centre->store, error);
}

const Command COMMAND_WHY = {
    .name = "why",
    .arguments = "[APPOINTMENT_UUID]",
    .most_arguments = 1,
    .summary =
        "Tell what happened to an appointment: its events, what was sent or why not, and replies.",
    .example = "why --tenant hospital-nairobi --phone 0700000001",
    .flags = FLAGS(TENANT_FLAG, {"phone", "NUMBER", "The appointments with this number"},
                   {"patient", "IDENTIFIER", "Those of this patient, by identifier or uuid"}),
    .run = why,
};
