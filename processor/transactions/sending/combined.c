#include "processor/transactions/sending/combined.h"

#include "processor/rules/plan/plan.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/patient_history.h"

typedef void Change(Appointment *appointment, Message *message, Instant now);

static bool change_each(Store *store, int64_t group, Change *change, GError **error)
{
    if (group == 0)
        return true;
    g_autoptr(GPtrArray) ids = patient_history_combined(store, group, error);
    if (ids == NULL || ids->len == 0)
        return ids != NULL;
    g_autoptr(Appointments) others = appointments_lock(store, ids, error);
    for (guint i = 0; others != NULL && i < appointments_all(others)->len; i++) {
        Appointment *other = appointments_all(others)->pdata[i];
        for (guint j = 0; j < other->messages->len; j++) {
            Message *message = other->messages->pdata[j];
            if (message->group == group && message->reason == REASON_COMBINED)
                change(other, message, instant_now());
        }
    }
    return others != NULL && appointments_save(others, error);
}

bool combined_reopen(Store *store, int64_t group, GError **error)
{
    return change_each(store, group, plan_reopen, error);
}

static void end_undelivered(Appointment *appointment, Message *message, Instant now)
{
    message_end(message, STATE_FAILED, REASON_UNDELIVERED);
    plan_messages(appointment, (Occasion){.now = now});
}

bool combined_fail(Store *store, int64_t group, GError **error)
{
    return change_each(store, group, end_undelivered, error);
}
