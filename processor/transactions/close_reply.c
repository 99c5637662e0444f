#include "processor/transactions/close_reply.h"

#include "processor/rules/plan/plan.h"
#include "processor/store/appointments.h"
#include "processor/store/audit.h"
#include "processor/store/cancellations.h"
#include "processor/store/replies.h"

static bool remind_again(Store *store, const Id *appointment_id, GError **error)
{
    g_autoptr(Appointments) appointments = appointments_lock_one(store, appointment_id, error);
    Appointment *appointment =
        appointments != NULL ? appointments_find(appointments, appointment_id) : NULL;
    if (appointment == NULL)
        return appointments != NULL;
    bool on_its_way = false;
    if (!cancellations_are_under_way(store, appointment_id, &on_its_way, error))
        return false;
    if (on_its_way)
        return fail(error, ERROR_INVALID,
                    "the site has been asked to cancel it, which cannot be called back; once it "
                    "shows as cancelled, book it again in OpenMRS");
    plan_withdraw_cancellation(appointment, instant_now());
    return appointments_save(appointments, error) &&
           cancellations_stop_following(store, appointment_id, error);
}

bool close_reply(Store *store, const char *id, ReplyFilter filter, bool remind, GError **error)
{
    Reply reply = {0};
    return replies_find(store, id, filter, &reply, error) &&
           (!remind || remind_again(store, &reply.appointment_id, error)) &&
           replies_mark_closed(store, id, error) &&
           audit_add(store, "replies close", reply.tenant_id, id, error);
}
