#include "processor/transactions/sending/revive_refused.h"

#include "common/base/text.h"
#include "processor/rules/sending/retry.h"
#include "processor/rules/sending/same_day.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/sending/refusals.h"
#include "processor/store/sending/send_limits.h"

#define BATCH 200

static bool revive(Store *store, const GArray *refused, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < refused->len; i++)
        g_ptr_array_add(ids, g_array_index(refused, AppointmentMessage, i).appointment_id.text);
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    if (appointments == NULL)
        return false;
    for (guint i = 0; i < refused->len; i++) {
        const AppointmentMessage *row = &g_array_index(refused, AppointmentMessage, i);
        Appointment *appointment = appointments_find(appointments, &row->appointment_id);
        Message *message =
            appointment != NULL ? appointment_find_message(appointment, &row->message.id) : NULL;
        if (message != NULL)
            retry_revive(appointment, message, instant_now());
    }
    return appointments_save(appointments, error);
}

static bool revive_for(Store *store, char *provider, Instant from, GError **error)
{
    g_autoptr(GArray) refused = refusals_to_revive(store, provider, from, BATCH, error);
    if (refused == NULL || (refused->len > 0 && !revive(store, refused, error)))
        return false;
    if (refused->len == BATCH)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, provider);
    g_autoptr(SendLimits) limits = send_limits_lock_circuits(store, names, error);
    if (limits == NULL)
        return false;
    send_limits_circuit(limits, provider)->revive_from = NEVER;
    return send_limits_save(limits, error);
}

bool revive_refused(Store *store, GError **error)
{
    g_autoptr(SendLimits) limits = send_limits_read_circuits(store, error);
    g_autoptr(GPtrArray) names = text_sorted_keys(store->providers);
    for (guint i = 0; limits != NULL && i < names->len; i++) {
        const Circuit *circuit = send_limits_circuit(limits, names->pdata[i]);
        /* One provider at a time, since no appointment may be locked after a circuit. */
        if (circuit != NULL && circuit->revive_from != NEVER)
            return revive_for(store, names->pdata[i], circuit->revive_from, error);
    }
    return limits != NULL;
}
