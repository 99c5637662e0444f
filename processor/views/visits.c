#include "processor/views/visits.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/reminder_status.h"
#include "processor/store/appointments.h"
#include "processor/store/holds.h"
#include "processor/store/replies.h"
#include "processor/store/send_limits.h"
#include "processor/views/timeline.h"

static void give_row(const Appointment *appointment, ReminderStatus reminder, bool confirmed,
                     RowSink sink)
{
    const Facts *facts = &appointment->facts;
    const char *phone = text_or_null(appointment->contact.phone.text);
    Instant start = appointment_start(appointment);
    const char *reason = reason_in_words(reminder.reason);
    g_autofree char *words =
        reminder.in_doubt ? g_strconcat("time in doubt: ", reason, NULL) : g_strdup(reason);
    SINK_ROW(
        sink, {"appointmentUuid", as_text(appointment->uuid)}, {"startDateTime", as_time(start)},
        {"localStart", as_text(timeline_local_time(appointment, start).text)},
        {"status", as_text(event_shown_status(appointment_last_event(appointment), facts->status))},
        {"patientName", as_text(facts->patient_name)},
        {"patientIdentifier", as_text(facts->patient_identifier)},
        {"phoneNumber", as_text(phone != NULL ? phone : facts->phone)},
        {"serviceName", as_text(facts->service)}, {"reminder", as_text(reminder.word)},
        {"reminderAt", as_time(reminder.at)}, {"reason", as_text(reason_name(reminder.reason))},
        {"reasonInWords", as_text(words)}, {"timeInDoubt", as_bool(reminder.in_doubt)},
        {"clinicClosed", as_bool(reminder.closed)}, {"confirmed", as_bool(confirmed)},
        {"cancelRequested",
         as_bool(eligibility_of_appointment(appointment) == REASON_CANCEL_REQUESTED)},
        {"needsCall", as_bool(reminder.needs_call)},
        {"attendance", as_text(attendance_name(appointment->verdict.attendance))});
}

static bool providers_are_down(const SendLimits *limits, const Appointment *appointment)
{
    g_autoptr(GPtrArray) route =
        message_rules_route(appointment->rules, &appointment->contact, NULL);
    for (guint i = 0; i < route->len; i++) {
        const Circuit *circuit =
            send_limits_circuit(limits, ((const StoredProvider *)route->pdata[i])->name);
        if (circuit != NULL && !circuit->paused && !circuit_is_open(circuit))
            return false;
    }
    return route->len > 0;
}

bool visits_list(Store *store, const GPtrArray *ids, bool calls_only, RowSink sink, GError **error)
{
    g_autoptr(Appointments) appointments = appointments_read(store, ids, error);
    g_autoptr(GPtrArray) confirmed =
        appointments != NULL ? replies_confirmed(store, ids, error) : NULL;
    g_auto(Doubts) doubts = {0};
    g_autoptr(SendLimits) limits =
        confirmed != NULL ? send_limits_read_circuits(store, error) : NULL;
    if (limits == NULL || !holds_read_doubts(store, &doubts, error))
        return false;

    for (guint i = 0; i < ids->len; i++) {
        Id id = id_from_text(ids->pdata[i]);
        const Appointment *appointment = appointments_find(appointments, &id);
        if (appointment == NULL)
            continue;
        ReminderStatus reminder =
            reminder_status_in_doubt(appointment, &doubts, providers_are_down(limits, appointment));
        bool is_confirmed = g_ptr_array_find_with_equal_func(confirmed, id.text, g_str_equal, NULL);
        reminder.needs_call =
            reminder.needs_call && (reminder.in_doubt || reminder.closed || !is_confirmed);
        if (!calls_only || reminder.needs_call)
            give_row(appointment, reminder, is_confirmed, sink);
    }
    return true;
}
