/* Staff have dealt with a reply, or with a patient's request to cancel. */
#include "processor/actions/action.h"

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

typedef bool ReplyChange(Act *act, const Reply *reply, GError **error);

static bool change_each(Act *act, ReplyChange *change, GError **error)
{
    const ReplyFilter filter = {.tenant_id = act->tenant_id, .hidden = act->hidden};
    for (guint i = 0; i < act->subjects->len; i++) {
        g_autoptr(GPtrArray) found =
            replies_find(act->store, act->subjects->pdata[i], filter, error);
        const Reply *reply = found != NULL ? found->pdata[0] : NULL;
        if (reply == NULL || !change(act, reply, error))
            return false;
        act_audit(act, reply->tenant_id, reply->id.text);
    }
    return true;
}

static bool close_one(Act *act, const Reply *reply, GError **error)
{
    g_autofree char *actor = audit_actor(act->store);
    return (!act_is(act, "remind") || remind_of(act->store, reply, error)) &&
           replies_mark_closed(act->store, reply->id.text, actor, error);
}

static bool reopen_one(Act *act, const Reply *reply, GError **error)
{
    return replies_mark_reopened(act->store, reply, error);
}

static bool close_replies(Act *act, GError **error)
{
    act_say(act, "%s off the list.", act->subjects->len == 1 ? "It is" : "They are");
    return change_each(act, close_one, error);
}

static bool reopen_replies(Act *act, GError **error)
{
    return change_each(act, reopen_one, error);
}

static bool restart_reminders(Act *act, GError **error)
{
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(act->store, act_visit(act), &visit, error);
    return visits != NULL && remind_again(act->store, visits, visit, error);
}

const Action REPLY_ACTIONS[] = {
    {"replies close", ROLE_DESK, SCOPE_ANY, .route = "replies/close",
     .summary = "Take replies off the list, once someone has dealt with them.",
     .example = "replies close 3fa85f6457174562b3fc2c963f66afa6",
     PARAMETERS({"ids", "ID...", SUBJECT, "The replies"}, TENANT("Only this tenant's"),
                {"remind", NULL, OPTIONAL, "The patient is coming after all, so remind them"}),
     .run = close_replies},
    {"replies reopen", ROLE_DESK, SCOPE_ANY, .route = "replies/reopen",
     .summary = "Put replies back on the list.",
     PARAMETERS({"ids", "ID...", SUBJECT, "The replies"}), .run = reopen_replies},
    {"reminders restart", ROLE_DESK, SCOPE_ONE, .route = "reminders/restart",
     .summary = "A patient who had asked to cancel is coming after all.", PARAMETERS(VISIT),
     .run = restart_reminders},
    {0},
};
