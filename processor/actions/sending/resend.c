#include "processor/actions/sending/resend.h"

#include "processor/rules/plan/plan.h"
#include "processor/store/appointment/appointments.h"

static bool is_in_scope(const Message *message, ResendScope scope)
{
    if (scope == RESEND_DEAD_LETTERS)
        return message->dead_letter != DEAD_LETTER_NONE;
    return message->state == STATE_FAILED || scope == RESEND_UNKNOWN_TOO;
}

bool resend_messages(Store *store, const SendJob *jobs, guint count, ResendScope scope,
                     int64_t *resent, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(ids, (char *)jobs[i].appointment_id.text);
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    if (appointments == NULL)
        return false;
    *resent = 0;
    for (guint i = 0; i < count; i++) {
        Appointment *appointment = appointments_find(appointments, &jobs[i].appointment_id);
        Message *message =
            appointment != NULL ? appointment_find_message(appointment, &jobs[i].message_id) : NULL;
        if (message != NULL && is_in_scope(message, scope))
            *resent += plan_resend(appointment, message, instant_now());
    }
    return appointments_save(appointments, error);
}
