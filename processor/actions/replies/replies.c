#include "processor/actions/replies/replies.h"

#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/replies/advice.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/replies/cancellations.h"
#include "processor/store/replies/replies.h"

/* Whichever of them staff have pressed, none may go on saying that the visit is to be cancelled. */
static bool close_requests(Store *store, const Appointment *appointment, GError **error)
{
    const ReplyFilter filter = {.tenant_id = appointment->tenant->id, .appointment = appointment};
    g_autoptr(GPtrArray) replies = replies_read(store, filter, error);
    g_autofree char *actor = audit_actor(store);
    for (guint i = 0; replies != NULL && i < replies->len; i++) {
        const Reply *reply = replies->pdata[i];
        if (reply_is_about_cancelling(reply->outcome) &&
            !replies_mark_closed(store, reply->id.text, actor, error))
            return false;
    }
    return replies != NULL;
}

static bool remind_again(Store *store, Appointments *locked, Appointment *appointment,
                         GError **error)
{
    const Id *appointment_id = &appointment->id;
    if (eligibility_of_appointment(appointment) == REASON_CANCELLED)
        return fail(error, ERROR_INVALID, "it is cancelled in OpenMRS; book it again there");
    bool on_its_way = false;
    if (!cancellations_are_under_way(store, appointment_id, &on_its_way, error))
        return false;
    if (on_its_way)
        return fail(error, ERROR_INVALID,
                    "the site has been asked to cancel it, which cannot be called back; once it "
                    "shows as cancelled, book it again in OpenMRS");
    plan_withdraw_cancellation(appointment, instant_now());
    return appointments_save(locked, error) && close_requests(store, appointment, error) &&
           cancellations_stop_following(store, appointment_id, error);
}

static bool remind_of(Store *store, const Reply *reply, GError **error)
{
    g_autoptr(Appointments) locked = appointments_lock_one(store, &reply->appointment_id, error);
    if (locked == NULL)
        return false;
    Appointment *appointment = appointments_find(locked, &reply->appointment_id);
    return appointment == NULL || remind_again(store, locked, appointment, error);
}

bool close_reply(Store *store, const char *id, ReplyFilter filter, bool remind, GError **error)
{
    g_autoptr(GPtrArray) found = replies_find(store, id, filter, error);
    if (found == NULL)
        return false;
    const Reply *reply = found->pdata[0];
    g_autofree char *actor = audit_actor(store);
    return (!remind || remind_of(store, reply, error)) &&
           replies_mark_closed(store, id, actor, error) &&
           audit_add(store, "replies close", reply->tenant_id, id, error);
}

bool reopen_reply(Store *store, const char *id, ReplyFilter filter, GError **error)
{
    g_autoptr(GPtrArray) found = replies_find(store, id, filter, error);
    if (found == NULL)
        return false;
    const Reply *reply = found->pdata[0];
    return replies_mark_reopened(store, reply, error) &&
           audit_add(store, "replies reopen", reply->tenant_id, id, error);
}

bool restart_reminders(Store *store, NamedVisit named, GError **error)
{
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(store, named, &visit, error);
    return visits != NULL && remind_again(store, visits, visit, error) &&
           audit_add(store, "reminders restart", named.tenant_id, named.uuid, error);
}
