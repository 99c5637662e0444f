#include "processor/transactions/sending/combined.h"

#include "processor/rules/plan/plan.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/patient_history.h"

typedef void Change(Appointment *appointment, Message *message, const Message *cover);

static bool change_each(Store *store, const Message *cover, Change *change, GError **error)
{
    int64_t group = cover->group;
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
                change(other, message, cover);
        }
    }
    return others != NULL && appointments_save(others, error);
}

static void reopen(Appointment *appointment, Message *message, const Message *cover G_GNUC_UNUSED)
{
    plan_reopen(appointment, message, instant_now());
}

bool combined_reopen(Store *store, const Message *cover, GError **error)
{
    return change_each(store, cover, reopen, error);
}

static void end_alike(Appointment *appointment, Message *message, const Message *cover)
{
    /* Nothing counts on it, and the visit's own reminder is still to come. */
    if (message_is_implied(message))
        return;
    message_end(message, cover->state, cover->reason);
    plan_messages(appointment, (Occasion){.now = instant_now()});
}

bool combined_end_alike(Store *store, const Message *cover, GError **error)
{
    return change_each(store, cover, end_alike, error);
}
