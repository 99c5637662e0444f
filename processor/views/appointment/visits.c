#include "processor/views/appointment/visits.h"

#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/reminder_status.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/patient/noted.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/hold/holds.h"
#include "processor/store/replies/replies.h"
#include "processor/store/sending/send_limits.h"
#include "processor/views/contact/patient_fields.h"

static void give_row(const Appointment *appointment, ReminderStatus reminder, bool confirmed,
                     RowSink sink)
{
    const char *status =
        event_shown_status(appointment_last_event(appointment), appointment->facts.status);
    const char *reason = reason_in_words(reminder.reason);
    Reason off = eligibility_of_appointment(appointment);
    g_autofree char *words = reminder.in_doubt && reason != NULL
                                 ? g_strconcat("time in doubt: ", reason, NULL)
                                 : g_strdup(reason);
    const Heard *untrue = &reminder.untrue;
    TimeText untrue_start = appointment->rules->remind_at.set
                                ? day_format(untrue->wall)
                                : visit_time_format(appointment, untrue->start);
    patient_fields_give(
        appointment,
        FIELDS({"status", as_text(status)},
               {"standing", as_text(off != REASON_NONE ? reason_name(off) : "booked")},
               {"reminder", as_text(reminder.word)},
               {"reminderKind", as_text(reminder.by != NULL ? kind_name(reminder.by->kind) : NULL)},
               {"reminderAt", as_time(reminder.at)},
               {"reason", as_text(reason_name(reminder.reason))}, {"reasonInWords", as_text(words)},
               {"timeInDoubt", as_bool(reminder.in_doubt)},
               {"clinicClosed", as_bool(reminder.closed)}, {"confirmed", as_bool(confirmed)},
               {"cancelRequested", as_bool(off == REASON_CANCEL_REQUESTED)},
               {"untrueNews", as_text(tells_name(untrue->tells))},
               {"untrueStart", as_text(untrue->tells != TELLS_NOTHING ? untrue_start.text : NULL)},
               {"needsCall", as_bool(reminder.needs_call)},
               {"attendance", as_text(attendance_name(appointment->verdict.attendance))}),
        sink);
}

static bool providers_are_down(const SendLimits *limits, const Appointment *appointment)
{
    g_autoptr(GPtrArray) route =
        message_rules_route(appointment->rules, &appointment->contact, NULL);
    for (guint i = 0; i < route->len; i++) {
        const Circuit *circuit =
            send_limits_circuit(limits, ((const StoredProvider *)route->pdata[i])->name);
        if (circuit != NULL && !circuit->paused && !circuit_is_down(circuit))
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
        bool is_confirmed =
            g_ptr_array_find_with_equal_func(confirmed, id.text, g_str_equal, NULL) &&
            !noted_number_is_wrong(appointment);
        ReminderStatus reminder = reminder_status_in(
            appointment,
            (Circumstances){&doubts, providers_are_down(limits, appointment), is_confirmed});
        if (!calls_only || reminder.needs_call)
            give_row(appointment, reminder, is_confirmed, sink);
    }
    return true;
}
